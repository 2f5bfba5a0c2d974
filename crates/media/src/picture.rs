//! Decoding, turning, scaling and cropping images.

use std::io::Cursor;
use std::time::Duration;

use bytes::Bytes;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{
    DynamicImage, GenericImageView, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader, Limits,
};
use jishi_kernel::input::Invalid;
use jishi_platform::workers::Workers;

use crate::Focus;
use crate::model::FileType;

/// Just above what a 50-megapixel phone takes.
const MAX_PIXELS: u64 = 52_000_000;
const MAX_SIDE: u32 = 32_768;
const MAX_DECODED_BYTES: u64 = 4 * MAX_PIXELS;
const THUMBNAIL_SIDE: u32 = 480;
const COVER: (u32, u32) = (640, 480);
const ORIGINAL_QUALITY: u8 = 90;
const PREVIEW_QUALITY: u8 = 80;

/// The largest image takes about 400 MB while it is turned.
pub static WORKERS: Workers = Workers::new("images", 2, Duration::from_secs(20));

/// Upright, and with none of the file's metadata but its colour profile.
pub struct Picture {
    image: DynamicImage,
    format: ImageFormat,
    colour_profile: Option<Vec<u8>>,
}

impl Picture {
    pub fn decode(file: &[u8]) -> Result<Self, Invalid> {
        let format = image::guess_format(file).map_err(refusal)?;
        let (mut reader, mut limits) =
            (ImageReader::with_format(Cursor::new(file), format), Limits::default());
        limits.max_alloc = Some(MAX_DECODED_BYTES);
        reader.limits(limits);
        let mut decoder = reader.into_decoder().map_err(refusal)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > MAX_SIDE
            || u64::from(width) * u64::from(height) > MAX_PIXELS
            || decoder.total_bytes() > MAX_DECODED_BYTES
        {
            return Err(too_many_pixels());
        }
        // One for CMYK or grey would not fit the pixels that are written.
        let is_for_rgb = |profile: &Vec<u8>| profile.get(16..20) == Some(b"RGB ");
        let colour_profile = decoder.icc_profile().map_err(refusal)?.filter(is_for_rgb);
        let orientation = decoder.orientation().map_err(refusal)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(refusal)?;
        image.apply_orientation(orientation);
        Ok(Self { image, format, colour_profile })
    }

    pub fn dimensions(&self) -> (u32, u32) {
        self.image.dimensions()
    }

    /// Leaves behind all that can tell a place: EXIF, XMP, and the second image or video that phones append.
    /// `None` for a GIF, which would lose its motion.
    pub fn encoded_anew(&self) -> Result<Option<(FileType, Bytes)>, Invalid> {
        if self.format == ImageFormat::Gif {
            return Ok(None);
        }
        if self.format != ImageFormat::Png && !self.image.has_alpha() {
            return Ok(Some((FileType::Jpeg, self.jpeg(&self.image, ORIGINAL_QUALITY)?)));
        }
        let mut png = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Level(3), FilterType::Adaptive);
        self.encode(&self.image, encoder).map(|()| Some((FileType::Png, png.into())))
    }

    pub fn thumbnail(&self) -> Result<Bytes, Invalid> {
        self.preview(&self.image, (THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    }

    pub fn cover(&self, focus: Focus) -> Result<Bytes, Invalid> {
        let [left, top, width, height] = frame(self.dimensions(), focus);
        self.preview(&self.image.crop_imm(left, top, width, height), COVER)
    }

    /// On white, and never enlarged.
    fn preview(&self, image: &DynamicImage, (width, height): (u32, u32)) -> Result<Bytes, Invalid> {
        let mut small = image.thumbnail(width.min(image.width()), height.min(image.height())).into_rgba8();
        for pixel in small.pixels_mut() {
            let alpha = u32::from(pixel[3]);
            pixel.0 = pixel.0.map(|channel| (255 - (255 - u32::from(channel)) * alpha / 255) as u8);
        }
        self.jpeg(&DynamicImage::from(small).into_rgb8().into(), PREVIEW_QUALITY)
    }

    fn jpeg(&self, image: &DynamicImage, quality: u8) -> Result<Bytes, Invalid> {
        let mut jpeg = Vec::new();
        self.encode(image, JpegEncoder::new_with_quality(&mut jpeg, quality)).map(|()| jpeg.into())
    }

    fn encode(&self, image: &DynamicImage, mut encoder: impl ImageEncoder) -> Result<(), Invalid> {
        if let Some(profile) = &self.colour_profile {
            encoder
                .set_icc_profile(profile.clone())
                .map_err(|error| refusal(ImageError::Unsupported(error)))?;
        }
        image.write_with_encoder(encoder).map_err(refusal)
    }
}

/// The largest part with the cover's shape, as nearly centred on `focus` as the edges allow: left, top, width, height.
fn frame((width, height): (u32, u32), focus: Focus) -> [u32; 4] {
    let part_width = width.min(height * COVER.0 / COVER.1).max(1);
    let part_height = height.min(width * COVER.1 / COVER.0).max(1);
    let start = |whole: u32, part: u32, percent: i64| {
        (whole * percent as u32 / 100).saturating_sub(part / 2).min(whole - part)
    };
    [start(width, part_width, focus.x), start(height, part_height, focus.y), part_width, part_height]
}

fn too_many_pixels() -> Invalid {
    Invalid::new(
        "too_many_pixels",
        format!("must have at most {MAX_PIXELS} pixels, and {MAX_SIDE} on a side"),
    )
}

fn refusal(error: ImageError) -> Invalid {
    match error {
        ImageError::Limits(_) => too_many_pixels(),
        error => Invalid::new("unreadable", format!("is a damaged image: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_frame_follows_its_focus_up_to_the_edge() {
        let left = |x| frame((1000, 300), Focus { x, y: 50 });
        assert_eq!(
            [left(0), left(50), left(70), left(100)],
            [0, 300, 500, 600].map(|left| [left, 0, 400, 300])
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_frame_lies_inside_its_image_and_holds_its_focus(
            width in prop_oneof![1..4_u32, 1..=MAX_SIDE],
            height in prop_oneof![1..4_u32, 1..=MAX_SIDE],
            x in 0..=100_u32,
            y in 0..=100_u32,
        ) {
            let [left, top, across, down] = frame((width, height), Focus { x: x.into(), y: y.into() });
            prop_assert!(across > 0 && down > 0 && left + across <= width && top + down <= height);
            prop_assert!((left..=left + across).contains(&(width * x / 100)));
            prop_assert!((top..=top + down).contains(&(height * y / 100)));
        }
    }
}
