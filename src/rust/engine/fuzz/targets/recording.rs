//! Turns a display list of the portable device into its PNG.

#![no_main]

use gdiff_engine::{Progress, Rendering, finish};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let drawn = serde_json::json!([{ "path": file.path(), "alone": false, "pages": 1 }]);
    let drawn: Vec<_> = serde_json::from_value(drawn).unwrap();
    finish::finish(&drawn, &Rendering::default(), &Progress::default()).ok();
});
