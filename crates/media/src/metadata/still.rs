//! JPEG, PNG and WebP: a copy of the parts that make the picture. It leaves behind EXIF, XMP, comments, and the
//! second image or video that phones append. Each function returns `None` for a file that it cannot copy so.

use super::parsing::big_endian;

mod marker {
    pub const START_OF_IMAGE: u8 = 0xD8;
    pub const END_OF_IMAGE: u8 = 0xD9;
    pub const START_OF_SCAN: u8 = 0xDA;
    pub const JFIF: u8 = 0xE0;
    pub const COLOUR_PROFILE: u8 = 0xE2;
    /// Tells whether the colours are RGB or YCbCr.
    pub const ADOBE: u8 = 0xEE;
}

/// Without its thumbnail.
const JFIF_BYTES: usize = 14;

/// Not for CMYK, whose colours browsers show differently.
pub fn jpeg(file: &[u8]) -> Option<Vec<u8>> {
    let mut copy = vec![0xFF, marker::START_OF_IMAGE];
    let mut rest = file.get(2..)?;
    loop {
        match *rest {
            [] | [0xFF, marker::END_OF_IMAGE, ..] => {
                copy.extend([0xFF, marker::END_OF_IMAGE]);
                return Some(copy);
            }
            [0xFF, 0xFF, ..] => rest = &rest[1..],
            [0xFF, kind, high, low, ..] => {
                let segment = rest.split_off(..2 + usize::from(u16::from_be_bytes([high, low])))?;
                let content = segment.get(4..)?;
                let is_kept = match kind {
                    // The header of the frame, with the number of its colours.
                    0xC0..=0xC2 if content.get(5) == Some(&4) => return None,
                    // Headers and tables.
                    0xC0..=0xDF => true,
                    marker::JFIF => content.starts_with(b"JFIF\0") && content.len() == JFIF_BYTES,
                    marker::COLOUR_PROFILE => content.starts_with(b"ICC_PROFILE\0"),
                    marker::ADOBE => content.starts_with(b"Adobe"),
                    _ => false,
                };
                if is_kept {
                    copy.extend_from_slice(segment);
                }
                if kind == marker::START_OF_SCAN {
                    copy.extend_from_slice(rest.split_off(..scan_bytes(rest))?);
                }
            }
            _ => return None,
        }
    }
}

/// A scan ends at the first marker that is neither an escaped 0xFF nor a restart.
fn scan_bytes(scan: &[u8]) -> usize {
    let is_end = |pair: &[u8]| pair[0] == 0xFF && !matches!(pair[1], 0x00 | 0xD0..=0xD7 | 0xFF);
    scan.windows(2).position(is_end).unwrap_or(scan.len())
}

const PNG_CHUNKS: [&[u8]; 11] =
    [b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"sBIT"];

/// Of an animated one, the first frame.
pub fn png(file: &[u8]) -> Option<Vec<u8>> {
    let mut rest = file;
    let mut copy = rest.split_off(..8)?.to_vec();
    loop {
        let length = usize::try_from(big_endian(rest.get(..4)?)).ok()?;
        // With its length, kind and checksum.
        let chunk = rest.split_off(..length.checked_add(12)?)?;
        let kind = &chunk[4..8];
        if PNG_CHUNKS.contains(&kind) {
            copy.extend_from_slice(chunk);
        }
        if kind == b"IEND" {
            return Some(copy);
        }
    }
}

const WEBP_CHUNKS: [&[u8]; 7] = [b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ICCP", b"ANIM", b"ANMF"];
const WEBP_HAS_EXIF_OR_XMP: u8 = 0x0C;

pub fn webp(file: &[u8]) -> Option<Vec<u8>> {
    // The file and each of its chunks start with a kind and a length.
    let whole_bytes =
        |part: &[u8]| (u32::from_le_bytes(part.get(4..8)?.try_into().ok()?) as usize).checked_add(8);
    let mut rest = file.get(..whole_bytes(file)?)?;
    let mut copy = rest.split_off(..12)?.to_vec();
    while !rest.is_empty() {
        let chunk = rest.split_off(..whole_bytes(rest)?.checked_next_multiple_of(2)?)?;
        let start = copy.len();
        if WEBP_CHUNKS.contains(&&chunk[..4]) {
            copy.extend_from_slice(chunk);
        }
        if chunk.starts_with(b"VP8X") {
            *copy.get_mut(start + 8)? &= !WEBP_HAS_EXIF_OR_XMP;
        }
    }
    let length = u32::try_from(copy.len() - 8).ok()?;
    copy[4..8].copy_from_slice(&length.to_le_bytes());
    Some(copy)
}
