//! Reads a directory whose manifest is any bytes. No name in it may lead elsewhere.

#![no_main]

use gdiff_engine::store::Manifest;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join(".gdiffManifest"), bytes).unwrap();
    for entry in Manifest::of(dir.path()).map(|manifest| manifest.files).unwrap_or_default() {
        let mut parts = std::path::Path::new(&entry.name).components();
        assert!(parts.all(|part| matches!(part, std::path::Component::Normal(_))));
    }
});
