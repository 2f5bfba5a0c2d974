//! AVCHD camcorders write a record with their position into each H.264 frame, as a message that decoders ignore.

/// The UUID of the message, and the record's name. A count of entries follows.
const SIGNATURE: &[u8] = b"\x17\xEE\x8C\x60\xF8\x4D\x11\xD9\x8C\xD6\x08\x00\x20\x0C\x9A\x66MDPM";
const ENTRY_BYTES: usize = 5;
/// H.264 puts this after two zeros, so that no data looks like the start of a frame.
const ESCAPE: u8 = 3;

pub fn strip_records(mut frames: &mut [u8]) {
    while let Some(start) =
        frames.windows(SIGNATURE.len()).position(|bytes| bytes[0] == SIGNATURE[0] && bytes == SIGNATURE)
    {
        frames = &mut frames[start + SIGNATURE.len()..];
        let Some((count, entries)) = frames.split_first_mut() else { return };
        let mut bytes_left = usize::from(*count) * ENTRY_BYTES;
        let mut zeros = 0;
        for byte in entries {
            if bytes_left == 0 {
                break;
            }
            if !(zeros >= 2 && *byte == ESCAPE) {
                bytes_left -= 1;
            }
            zeros = if *byte == 0 { zeros + 1 } else { 0 };
            // The smallest values stay, and with them every escape, so the message keeps its length.
            if *byte > ESCAPE {
                *byte = 0xFF;
            }
        }
    }
}
