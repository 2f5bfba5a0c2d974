//! Decoding, rotating, scaling and cropping images.

use std::io::{Cursor, Write};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::metadata::Orientation;
use image::{
    DynamicImage, GenericImageView, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader, Limits,
};
use jishi_kernel::input::Invalid;
use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, SamplingFactor};

use crate::errors;
use crate::focus::Focus;

/// Just above what a 50-megapixel phone takes.
const MAX_PIXELS: u64 = 52_000_000;
const MAX_SIDE: u32 = 32_768;
const MAX_DECODED_BYTES: u64 = 4 * MAX_PIXELS;
/// Every thumbnail carries the colour profile. The profiles of cameras and screens have a few kilobytes.
const MAX_PROFILE_BYTES: usize = 64 << 10;
const THUMBNAIL_SIDE: u32 = 480;
const MEDIUM_LONG_SIDE: u32 = 1280;
/// So that the text of a long screenshot can still be read.
const MEDIUM_SHORT_SIDE: u32 = 720;
const COVER: (u32, u32) = (640, 480);
const PREVIEW_QUALITY: u8 = 80;
/// Colour at half the resolution, as cameras write it.
const HALF_COLOUR: SamplingFactor = SamplingFactor::R_4_2_0;
/// For small images, which screens enlarge.
const FULL_COLOUR: SamplingFactor = SamplingFactor::R_4_4_4;

/// Upright, and with none of the file's metadata but its colour profile.
pub struct Picture {
    image: DynamicImage,
    pub format: ImageFormat,
    /// The file holds it on its side, upside down or mirrored.
    pub was_rotated: bool,
    colour_profile: Option<Vec<u8>>,
}

/// Reads only the headers.
fn open(file: &[u8]) -> Result<(ImageFormat, impl ImageDecoder), Invalid> {
    let format = image::guess_format(file).map_err(refusal)?;
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(refusal)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_SIDE
        || u64::from(width) * u64::from(height) > MAX_PIXELS
        || decoder.total_bytes() > MAX_DECODED_BYTES
    {
        return Err(too_many_pixels());
    }
    Ok((format, decoder))
}

impl Picture {
    pub fn count_pixels(file: &[u8]) -> Result<u64, Invalid> {
        let (width, height) = open(file)?.1.dimensions();
        Ok(u64::from(width) * u64::from(height))
    }

    pub fn decode(file: &[u8]) -> Result<Self, Invalid> {
        let (format, mut decoder) = open(file)?;
        // One for CMYK or grey would not fit the pixels that are written.
        let is_for_rgb = |profile: &Vec<u8>| profile.get(16..20) == Some(b"RGB ");
        let colour_profile = decoder.icc_profile().map_err(refusal)?.filter(is_for_rgb);
        let colour_profile = colour_profile.filter(|profile| profile.len() <= MAX_PROFILE_BYTES);
        let orientation = decoder.orientation().map_err(refusal)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(refusal)?;
        image.apply_orientation(orientation);
        Ok(Self { image, format, was_rotated: orientation != Orientation::NoTransforms, colour_profile })
    }

    pub fn dimensions(&self) -> (u32, u32) {
        self.image.dimensions()
    }

    pub fn has_alpha(&self) -> bool {
        self.image.has_alpha()
    }

    pub fn png(&self) -> Result<Vec<u8>, Invalid> {
        let mut png = Vec::new();
        self.write_png(&mut png).map(|()| png)
    }

    pub fn png_within(&self, max_bytes: usize) -> Option<Vec<u8>> {
        written_within(max_bytes, |output| self.write_png(output))
    }

    /// For a picture without transparency.
    pub fn jpeg(&self, quality: u8) -> Result<Vec<u8>, Invalid> {
        let mut jpeg = Vec::new();
        self.write_jpeg(&self.image, quality, HALF_COLOUR, &mut jpeg).map(|()| jpeg)
    }

    pub fn jpeg_within(&self, quality: u8, max_bytes: usize) -> Option<Vec<u8>> {
        written_within(max_bytes, |output| self.write_jpeg(&self.image, quality, HALF_COLOUR, output))
    }

    pub fn thumbnail(&self) -> Result<Vec<u8>, Invalid> {
        self.preview(&self.image, (THUMBNAIL_SIDE, THUMBNAIL_SIDE), FULL_COLOUR)
    }

    pub fn medium(&self) -> Result<Vec<u8>, Invalid> {
        self.preview(&self.image, medium_size(self.dimensions()), HALF_COLOUR)
    }

    pub fn cover(&self, focus: Focus) -> Result<Vec<u8>, Invalid> {
        let [left, top, width, height] = crop_area(self.dimensions(), focus);
        self.preview(&self.image.crop_imm(left, top, width, height), COVER, FULL_COLOUR)
    }

    /// On white, and never enlarged.
    fn preview(
        &self,
        image: &DynamicImage,
        (width, height): (u32, u32),
        colour_detail: SamplingFactor,
    ) -> Result<Vec<u8>, Invalid> {
        let mut small = image.thumbnail(width.min(image.width()), height.min(image.height()));
        if small.has_alpha() {
            let mut pixels = small.into_rgba8();
            for pixel in pixels.pixels_mut() {
                let alpha = u32::from(pixel[3]);
                pixel.0 = pixel.0.map(|channel| (255 - (255 - u32::from(channel)) * alpha / 255) as u8);
            }
            small = pixels.into();
        }
        let mut jpeg = Vec::new();
        self.write_jpeg(&small.into_rgb8().into(), PREVIEW_QUALITY, colour_detail, &mut jpeg).map(|()| jpeg)
    }

    fn write_jpeg(
        &self,
        image: &DynamicImage,
        quality: u8,
        colour_detail: SamplingFactor,
        output: &mut dyn Write,
    ) -> Result<(), Invalid> {
        let failure = |error: jpeg_encoder::EncodingError| errors::cannot_encode_jpeg(error.to_string());
        let mut encoder = jpeg_encoder::Encoder::new(output, quality);
        encoder.set_sampling_factor(colour_detail);
        encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
        if let Some(profile) = &self.colour_profile {
            encoder.add_icc_profile(profile).map_err(failure)?;
        }
        // JPEG and WebP decode to eight bits, and a side is at most `MAX_SIDE`.
        let colours = if image.color().has_color() { ColorType::Rgb } else { ColorType::Luma };
        encoder
            .encode(image.as_bytes(), image.width() as u16, image.height() as u16, colours)
            .map_err(failure)
    }

    fn write_png(&self, output: &mut dyn Write) -> Result<(), Invalid> {
        let mut encoder =
            PngEncoder::new_with_quality(output, CompressionType::Level(3), FilterType::Adaptive);
        if let Some(profile) = &self.colour_profile {
            encoder
                .set_icc_profile(profile.clone())
                .map_err(|error| refusal(ImageError::Unsupported(error)))?;
        }
        self.image.write_with_encoder(encoder).map_err(refusal)
    }
}

/// `None` if it does not fit. The encoder stops as soon as that is clear.
fn written_within(
    max_bytes: usize,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Invalid>,
) -> Option<Vec<u8>> {
    let mut file = vec![0; max_bytes];
    let mut room = file.as_mut_slice();
    write(&mut room).ok()?;
    // The PNG encoder writes its last chunk as it is dropped, where it cannot report a failure.
    let spare_bytes = Some(room.len()).filter(|spare| *spare > 0)?;
    file.truncate(max_bytes - spare_bytes);
    Some(file)
}

/// Never larger than the image.
pub fn medium_size((width, height): (u32, u32)) -> (u32, u32) {
    let by_long_side = f64::from(MEDIUM_LONG_SIDE) / f64::from(width.max(height));
    let by_short_side = f64::from(MEDIUM_SHORT_SIDE) / f64::from(width.min(height));
    let scale = by_long_side.max(by_short_side).min(1.0);
    let scaled = |side: u32| (f64::from(side) * scale).round() as u32;
    (scaled(width), scaled(height))
}

/// The largest part with the cover's shape, as nearly centred on `focus` as the edges allow: left, top, width, height.
fn crop_area((width, height): (u32, u32), focus: Focus) -> [u32; 4] {
    let part_width = width.min(height * COVER.0 / COVER.1).max(1);
    let part_height = height.min(width * COVER.1 / COVER.0).max(1);
    let start = |whole: u32, part: u32, percent: i64| {
        (whole * percent as u32 / 100).saturating_sub(part / 2).min(whole - part)
    };
    [start(width, part_width, focus.x), start(height, part_height, focus.y), part_width, part_height]
}

fn too_many_pixels() -> Invalid {
    errors::too_many_pixels(MAX_PIXELS, MAX_SIDE)
}

fn refusal(error: ImageError) -> Invalid {
    match error {
        ImageError::Limits(_) => too_many_pixels(),
        error => errors::damaged_image(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_crop_area_follows_its_focus_up_to_the_edge() {
        let left = |x| crop_area((1000, 300), Focus { x, y: 50 });
        assert_eq!(
            [left(0), left(50), left(70), left(100)],
            [0, 300, 500, 600].map(|left| [left, 0, 400, 300])
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_crop_area_lies_inside_its_image_and_holds_its_focus(
            width in prop_oneof![1..4_u32, 1..=MAX_SIDE],
            height in prop_oneof![1..4_u32, 1..=MAX_SIDE],
            x in 0..=100_u32,
            y in 0..=100_u32,
        ) {
            let [left, top, across, down] = crop_area((width, height), Focus { x: x.into(), y: y.into() });
            prop_assert!(across > 0 && down > 0 && left + across <= width && top + down <= height);
            prop_assert!((left..=left + across).contains(&(width * x / 100)));
            prop_assert!((top..=top + down).contains(&(height * y / 100)));
        }
    }
}
