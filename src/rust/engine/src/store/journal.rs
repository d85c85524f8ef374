//! The pending sub-directory, where a change gathers, and the journal that commits it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use rayon::prelude::*;

use super::listing::Children;
use super::manifest::is_inner_name;
use crate::Result;
use crate::error::InFile;

pub const PENDING: &str = ".gdiffPending";
/// Lists the files to remove, as JSON.
const JOURNAL: &str = ".journal";

/// From here on, whoever next locks the directory completes the change.
pub fn commit(dir: &Path, removals: &[String]) -> Result<()> {
    let pending = dir.join(PENDING);
    let draft = pending.join(".draft");
    fs::write(&draft, serde_json::json!(removals).to_string()).in_file(dir)?;
    fs::rename(draft, pending.join(JOURNAL)).in_file(dir)
}

pub fn is_half_done(dir: &Path) -> bool {
    dir.join(PENDING).join(JOURNAL).exists()
}

/// Completes a committed change, or discards an uncommitted one. Safe to repeat from any point.
pub fn recover(dir: &Path) -> Result<()> {
    let pending = dir.join(PENDING);
    if is_half_done(dir) {
        let journal = pending.join(JOURNAL);
        let listed = fs::read(&journal).in_file(&journal)?;
        let removals: Vec<String> = serde_json::from_slice(&listed).unwrap_or_default();
        let inner = removals.par_iter().filter(|name| is_inner_name(name));
        inner.try_for_each(|name| remove(dir, name))?;
        // Emptied first, so that a repeat cannot remove a file that has just arrived.
        if !removals.is_empty() {
            fs::write(&journal, "").in_file(&journal)?;
        }
        move_contents(&pending, dir)?;
    }
    unless_missing(fs::remove_dir_all(&pending)).in_file(&pending)
}

/// Removes a file, and the sub-directories that this leaves empty.
fn remove(dir: &Path, name: &str) -> Result<()> {
    let path = dir.join(name);
    if !path.is_dir() {
        unless_missing(fs::remove_file(&path)).in_file(&path)?;
    }
    for (slash, _) in name.rmatch_indices('/') {
        // This fails for one that is not empty.
        let _ = fs::remove_dir(dir.join(&name[..slash]));
    }
    Ok(())
}

fn move_contents(from: &Path, to: &Path) -> Result<()> {
    let Children { files, directories } = Children::of(from)?;
    for name in directories {
        let inner = to.join(&name);
        fs::create_dir_all(&inner).in_file(&inner)?;
        move_contents(&from.join(name), &inner)?;
    }
    for name in files.iter().filter(|name| *name != JOURNAL) {
        let (source, target) = (from.join(name), to.join(name));
        match fs::rename(&source, &target) {
            // A sub-directory can be a link to another disk.
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                fs::copy(&source, &target).map(drop)
            }
            moved => moved,
        }
        .in_file(&target)?;
    }
    Ok(())
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
