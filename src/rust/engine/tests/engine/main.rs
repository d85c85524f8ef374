//! Tests of the engine through its public interface. Random ones are seeded.

mod common;
mod formats;
mod properties;
mod recovery;
