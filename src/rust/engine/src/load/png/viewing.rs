//! The chunks that change how a viewer shows a PNG's pixels.

use image::metadata::Orientation;

use super::chunks;
use crate::load::Unseen;
use crate::load::raster::colour;
use crate::zlib;

const SRGB_GAMMA: [u32; 1] = [45455];
const SRGB_PRIMARIES: [u32; 8] = [31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000];

/// Whether a viewer shows just the stored pixels, with no turn, animation or change of colour.
pub fn is_plain(file: &[u8]) -> bool {
    const HINTS: [&[u8; 4]; 6] = [b"eXIf", b"acTL", b"gAMA", b"cHRM", b"iCCP", b"cICP"];
    !chunks(file).flatten().any(|chunk| HINTS.contains(&&chunk.name))
}

pub fn turn(exif: &[u8]) -> Option<Orientation> {
    Orientation::from_exif_chunk(exif).filter(|turn| *turn != Orientation::NoTransforms)
}

pub fn unseen(file: &[u8]) -> Vec<Unseen> {
    let mut found = Vec::new();
    // An sRGB chunk overrides these.
    let is_srgb = chunks(file).flatten().any(|chunk| &chunk.name == b"sRGB");
    let mut is_past_pixels = false;
    for chunk in chunks(file).flatten() {
        let numbers = || chunk.data.as_chunks().0.iter().map(|bytes| u32::from_be_bytes(*bytes));
        match &chunk.name {
            b"IDAT" => is_past_pixels = true,
            b"gAMA" if !is_srgb => found.push(measured("gamma", numbers())),
            b"cHRM" if !is_srgb => found.push(measured("primary colours", numbers())),
            b"sRGB" => found.extend([
                measured("gamma", SRGB_GAMMA),
                measured("primary colours", SRGB_PRIMARIES),
                colour::colour_space(true),
            ]),
            b"cICP" => found.extend([
                Unseen::stated("colour code points", &chunk.data),
                colour::colour_space(chunk.data.starts_with(&[1, 13])),
            ]),
            b"iCCP" => found.extend(colour::profile(&embedded_profile(chunk.data))),
            // Only some viewers look this far, so the pixels are not turned.
            b"eXIf" if is_past_pixels => found.extend(
                turn(chunk.data).map(|turn| Unseen::setting("orientation", &turn.to_exif())),
            ),
            _ => {}
        }
    }
    found
}

/// Writers round these numbers, which are in hundred-thousandths, each in their own way.
fn measured(name: &str, numbers: impl IntoIterator<Item = u32>) -> Unseen {
    let rounded: Vec<_> = numbers.into_iter().map(|n| n.saturating_add(50) / 100).collect();
    Unseen::stated(name, &rounded)
}

/// The chunk holds a name, a zero byte, the method of compression, and then the profile.
fn embedded_profile(chunk: &[u8]) -> Vec<u8> {
    let packed = chunk.splitn(2, |&byte| byte == 0).nth(1).and_then(|rest| rest.get(1..));
    zlib::unpack(zlib::Format::Zlib, packed.unwrap_or_default()).unwrap_or_default()
}
