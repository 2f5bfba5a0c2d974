//! The bytes that a hostile caller sends.

use anyhow::Result;
use serde_json::json;

pub const MEGABYTE: usize = 1 << 20;

pub fn request(line: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    let head =
        format!("{line} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

/// Each quote is two bytes in JSON, and slow to encode.
pub fn long_text() -> Vec<u8> {
    json!({"body_html": "\"".repeat(MEGABYTE - 64)}).to_string().into()
}

/// It is slow to parse.
pub fn many_tags() -> Vec<u8> {
    json!({"body_html": "<b>x</b>".repeat(130_000)}).to_string().into()
}

/// Noise does not compress.
pub fn noisy_png(side: u32) -> Result<Vec<u8>> {
    let mut pixels = vec![0; 3 * (side * side) as usize];
    rand::fill(&mut pixels[..]);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::NoCompression);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(file)
}

pub fn unfinished(mut request: Vec<u8>) -> Vec<u8> {
    request.pop();
    request
}

/// A lossless WebP of one colour. Each of its five prefix codes has one symbol, so its pixels take no bits.
pub fn blank_webp(side: u32) -> Vec<u8> {
    let dimensions = (side - 1) | (side - 1) << 14;
    let codes = [0b1000_1000, 0b1000_1000, 0b0000_1000];
    let chunk = [&[0x2f], &dimensions.to_le_bytes()[..], &codes].concat();
    let length = chunk.len() as u32;
    [&b"RIFF"[..], &(length + 12).to_le_bytes(), b"WEBP", b"VP8L", &length.to_le_bytes(), &chunk[..]].concat()
}
