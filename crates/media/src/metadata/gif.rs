//! GIF: comments and applications' blocks, such as XMP, become blank comments.

use super::parsing::Damaged;

const SCREEN_FLAGS_AT: usize = 10;
const SCREEN_BYTES: usize = 13;
const IMAGE_HEADER_BYTES: usize = 10;

const EXTENSION: u8 = 0x21;
const IMAGE: u8 = 0x2C;
const TRAILER: u8 = 0x3B;

const FRAME_CONTROL: u8 = 0xF9;
const COMMENT: u8 = 0xFE;
/// How the extensions start that hold the count of loops, and the colour profile.
const KEPT_APPLICATIONS: [&[u8]; 3] =
    [b"\xFF\x0BNETSCAPE2.0", b"\xFF\x0BANIMEXTS1.0", b"\xFF\x0BICCRGBG1012"];

pub fn strip(file: &mut [u8]) -> Result<(), Damaged> {
    let screen_flags = *file.get(SCREEN_FLAGS_AT).ok_or(Damaged)?;
    let mut at = SCREEN_BYTES + palette_bytes(screen_flags);
    while let Some(&introducer) = file.get(at) {
        match introducer {
            IMAGE => {
                let Some(&flags) = file.get(at + IMAGE_HEADER_BYTES - 1) else { break };
                // One byte, the size of a code, stands between the palette and the pixels.
                at = end_of_blocks(file, at + IMAGE_HEADER_BYTES + palette_bytes(flags) + 1);
            }
            EXTENSION => {
                let end = end_of_blocks(file, at + 2);
                strip_extension(&mut file[at + 1..end]);
                at = end;
            }
            TRAILER => {
                file[at + 1..].fill(0);
                break;
            }
            // Some encoders leave a stray byte between blocks, which decoders pass over.
            _ => at += 1,
        }
    }
    Ok(())
}

fn palette_bytes(flags: u8) -> usize {
    let has_palette = flags & 0x80 != 0;
    if has_palette { 3 * (2 << (flags & 0x07)) } else { 0 }
}

/// Data comes in blocks that each start with their length, and ends with an empty one.
fn end_of_blocks(file: &[u8], mut at: usize) -> usize {
    while let Some(&length) = file.get(at) {
        at += 1 + usize::from(length);
        if length == 0 {
            break;
        }
    }
    at.min(file.len())
}

/// `extension` starts with its label.
fn strip_extension(extension: &mut [u8]) {
    let is_kept = extension.first() == Some(&FRAME_CONTROL)
        || KEPT_APPLICATIONS.iter().any(|start| extension.starts_with(start));
    let [label, blocks @ .., terminator] = extension else { return };
    if is_kept {
        return;
    }
    *label = COMMENT;
    *terminator = 0;
    // The lengths are written anew, since in XMP they are letters of the text.
    let mut rest = blocks;
    while !rest.is_empty() {
        // A single byte left over would be an empty block, and end the comment early.
        let block_bytes = if rest.len() > 256 { 255 } else { rest.len() };
        let (block, later) = rest.split_at_mut(block_bytes);
        block.fill(b' ');
        block[0] = (block_bytes - 1) as u8;
        rest = later;
    }
}
