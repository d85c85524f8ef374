//! Judges a file against `GDIFF_FUZZ_CONTROL`, and explains the difference. The seeds in the corpus decide
//! which format's parsers this reaches.

#![no_main]

use std::fs;

use gdiff_engine::compare::{Settings, judge_all};
use gdiff_engine::explain::{Request, Sheet, explain};
use gdiff_engine::{Progress, Rendering};

/// Mends a PNG's checksums, or no mutation would get past them.
fn mend(file: &mut [u8]) -> Option<()> {
    let mut rest = file.get_mut(8..)?;
    loop {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let (chunk, after) = rest.split_at_mut_checked(length + 12)?;
        let checksum = crc32fast::hash(&chunk[4..length + 8]);
        chunk[length + 8..].copy_from_slice(&checksum.to_be_bytes());
        rest = after;
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    if bytes.starts_with(b"\x89PNG") {
        mend(&mut bytes);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &bytes).unwrap();
    let seed = std::env::var_os("GDIFF_FUZZ_CONTROL").unwrap();
    let side =
        |path: &str| serde_json::json!({ "path": path, "shown": "a", "entry": { "name": "a" } });
    let (control, test) = (side(seed.to_str().unwrap()), side(file.path().to_str().unwrap()));
    let pairs = serde_json::json!([{ "name": "a", "control": control, "test": test }]);
    let pairs: Vec<_> = serde_json::from_value(pairs).unwrap();
    judge_all(&pairs, None, &Settings::default(), &Progress::default()).unwrap();
    let sheet =
        Sheet { name: "a".into(), control: Some(seed.into()), test: Some(file.path().into()) };
    let request = Request { sheets: vec![sheet], rendering: Rendering::default(), tolerance: None };
    explain(&request, &Progress::default()).unwrap();
});
