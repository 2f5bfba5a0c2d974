//! The form in which an image is stored: upright, without metadata, and hardly larger than it came.

use image::ImageFormat;
use jishi_kernel::input::Invalid;

use crate::metadata::{self, still};
use crate::model::FileType;
use crate::picture::Picture;
use crate::small_png;

const QUALITIES: [u8; 12] = [90, 85, 80, 75, 70, 65, 60, 50, 40, 30, 20, 10];
/// Below this, a WebP is better left as it is.
const MIN_QUALITY_OF_A_CONVERSION: u8 = 60;
/// For a picture that is so plain that no quality makes it small enough.
const USUAL_QUALITY: u8 = 75;
/// The tables of a JPEG alone are larger than a small icon.
const HEADER_BYTES: usize = 1024;

/// `picture` is what `file` shows.
pub fn stored_form(file: &[u8], picture: &Picture) -> Result<(FileType, Vec<u8>), Invalid> {
    let max_bytes = file.len() + file.len() / 20 + HEADER_BYTES;
    let copy = match picture.format {
        ImageFormat::Gif => {
            let mut copy = file.to_vec();
            metadata::strip(FileType::Gif, &mut copy)?;
            Some((FileType::Gif, copy))
        }
        ImageFormat::Png if picture.was_rotated => small_png::upright(file).map(|png| (FileType::Png, png)),
        _ if picture.was_rotated => None,
        ImageFormat::Jpeg => still::jpeg(file).map(|copy| (FileType::Jpeg, copy)),
        ImageFormat::Png => still::png(file).map(|copy| (FileType::Png, copy)),
        // Some clients cannot show WebP, so it is converted where that costs little.
        _ => converted(picture, MIN_QUALITY_OF_A_CONVERSION, max_bytes)
            .or_else(|| still::webp(file).map(|copy| (FileType::WebP, copy))),
    };
    match copy {
        Some(copy) => Ok(copy),
        None if needs_png(picture) => Ok((FileType::Png, picture.png()?)),
        None => match best_jpeg(picture, 0, max_bytes) {
            Some(jpeg) => Ok((FileType::Jpeg, jpeg)),
            None => Ok((FileType::Jpeg, picture.jpeg(USUAL_QUALITY)?)),
        },
    }
}

fn needs_png(picture: &Picture) -> bool {
    picture.format == ImageFormat::Png || picture.has_alpha()
}

fn converted(picture: &Picture, min_quality: u8, max_bytes: usize) -> Option<(FileType, Vec<u8>)> {
    match needs_png(picture) {
        true => picture.png_within(max_bytes).map(|png| (FileType::Png, png)),
        false => best_jpeg(picture, min_quality, max_bytes).map(|jpeg| (FileType::Jpeg, jpeg)),
    }
}

fn best_jpeg(picture: &Picture, min_quality: u8, max_bytes: usize) -> Option<Vec<u8>> {
    let mut untried = &QUALITIES[..QUALITIES.partition_point(|quality| *quality >= min_quality)];
    let mut best = None;
    // The highest comes first, since a camera's photo has room for it. After that, a binary search.
    let mut index = 0;
    while let Some(&quality) = untried.get(index) {
        match picture.jpeg_within(quality, max_bytes) {
            Some(jpeg) => {
                best = Some(jpeg);
                untried = &untried[..index];
            }
            None => untried = &untried[index + 1..],
        }
        index = untried.len() / 2;
    }
    best
}
