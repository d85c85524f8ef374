# All that gdiff knows of lattice's insides.

# Where it keeps its themes, its options and the state of an unfinished page.
latticeSettings <- function() privateSettings("lattice", ".LatticeEnv", "lattice.theme")
