//! Reads any bytes as a Gherkin file.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let _ = gdiff_engine::features::read(file.path(), Some("not @slow"));
});
