//! Text that a device could not write.

use crate::store::Entry;
use crate::{Error, Result};

/// For a pair that would pass. `pdf()` writes dots for letters outside its encoding, so equal
/// files can hide other text.
pub fn check([control, test]: [&Entry; 2]) -> Result<()> {
    match (&control.lost, &test.lost) {
        (Some(old), Some(new)) if old != new => Err(Error::LostText(old.clone(), new.clone())),
        _ => Ok(()),
    }
}
