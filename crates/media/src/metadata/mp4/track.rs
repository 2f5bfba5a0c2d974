//! What a track's headers say.

use super::boxes::Mp4Box;

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Video,
    Sound,
    /// Timed metadata, or text: drones write their position as subtitles.
    Other,
}

pub fn content(file: &[u8], track: &Mp4Box) -> Content {
    let handler = track.find(file, &[b"mdia", b"hdlr"]).and_then(|handler| handler.fields(file).take(12));
    match handler.map(|fields| &fields[8..]) {
        Some(b"vide") => Content::Video,
        Some(b"soun") => Content::Sound,
        _ => Content::Other,
    }
}

pub struct Header {
    pub id: u64,
    /// As shown.
    pub width: u32,
    pub height: u32,
}

pub fn header(file: &[u8], track: &Mp4Box) -> Option<Header> {
    let mut fields = track.find(file, &[b"tkhd"])?.fields(file);
    let time_bytes = if fields.number(1)? == 1 { 8 } else { 4 };
    // The flags, and the times of creation and change.
    fields.take(3 + 2 * time_bytes)?;
    let id = fields.number(4)?;
    // The duration, layer, group and volume.
    fields.take(20 + time_bytes)?;
    // A phone held upright stores its video on its side, with a quarter turn in the matrix.
    let is_rotated = fields.take(36)?.starts_with(&[0; 4]);
    // Fixed point, 16.16.
    let mut width = (fields.number(4)? >> 16) as u32;
    let mut height = (fields.number(4)? >> 16) as u32;
    if is_rotated {
        std::mem::swap(&mut width, &mut height);
    }
    Some(Header { id, width, height })
}
