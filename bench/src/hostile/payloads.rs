//! The bytes that a hostile caller sends.

use std::ops::Range;

use anyhow::Result;
use serde_json::json;

pub const MEGABYTE: usize = 1 << 20;

pub fn request(line: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    let head =
        format!("{line} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

/// A request without a token, whose body has a chunk for each byte.
pub fn short_chunks() -> Vec<u8> {
    let head = "POST /v1/auth/codes HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n";
    [head, &"1\r\n \r\n".repeat(16_000), "0\r\n\r\n"].concat().into()
}

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes()[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

/// HTTP/2 frames of a kind that no server knows, and so must ignore.
pub fn unknown_frames() -> Vec<u8> {
    frame(0x20, 0, 0, &[]).repeat(8000)
}

/// A request for the health check, on the connection's `index`-th stream.
fn probe(index: u32) -> Vec<u8> {
    const HEADERS: u8 = 1;
    const END_OF_STREAM_AND_HEADERS: u8 = 0b101;
    let path = "/healthz";
    // `GET`, `http` and the name `:path`, by their numbers in HPACK's static table.
    let headers = [&[0x82, 0x86, 0x04, path.len() as u8], path.as_bytes()].concat();
    frame(HEADERS, END_OF_STREAM_AND_HEADERS, 2 * index + 1, &headers)
}

/// The start of an HTTP/2 connection, with so many requests for the health check.
pub fn http2_probes(count: u32) -> Vec<u8> {
    const SETTINGS: u8 = 4;
    let mut bytes = [&b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..], &frame(SETTINGS, 0, 0, &[])].concat();
    bytes.extend((0..count).flat_map(probe));
    bytes
}

/// Requests for the health check, each followed by the frame that cancels it.
pub fn cancelled_probes(indexes: Range<u32>) -> Vec<u8> {
    const RST_STREAM: u8 = 3;
    const CANCEL: u32 = 8;
    let cancelled =
        |index| [probe(index), frame(RST_STREAM, 0, 2 * index + 1, &CANCEL.to_be_bytes())].concat();
    indexes.flat_map(cancelled).collect()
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
