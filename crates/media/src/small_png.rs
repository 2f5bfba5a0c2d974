//! Rotating a PNG of up to eight bits a pixel. `image` would write it with up to 32, several times as large.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::{DynamicImage, GrayImage, ImageDecoder, Luma};
use png::{BitDepth, ColorType, Filter, Info};

/// An upright copy with the same palette and depth, and no metadata. `None` for any other kind of PNG.
pub fn upright(file: &[u8]) -> Option<Vec<u8>> {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().ok()?;
    let source = reader.info().clone();
    let has_one_sample = matches!(source.color_type, ColorType::Indexed | ColorType::Grayscale);
    if !has_one_sample || source.bit_depth == BitDepth::Sixteen {
        return None;
    }
    let depth = source.bit_depth as usize;
    let mut rows = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut rows).ok()?;
    let samples = GrayImage::from_fn(frame.width, frame.height, |x, y| {
        let bit = x as usize * depth;
        let byte = rows[y as usize * frame.line_size + bit / 8];
        Luma([(byte << (bit % 8)) >> (8 - depth)])
    });

    let mut samples = DynamicImage::from(samples);
    samples.apply_orientation(PngDecoder::new(Cursor::new(file)).ok()?.orientation().ok()?);
    let samples = samples.into_luma8();
    let rows = samples.chunks(samples.width() as usize);
    let packed = Vec::from_iter(rows.flat_map(|row| row.chunks(8 / depth)).map(|byte| pack(byte, depth)));

    let mut info = Info::with_size(samples.width(), samples.height());
    info.color_type = source.color_type;
    info.bit_depth = source.bit_depth;
    info.palette = source.palette;
    info.icc_profile = source.icc_profile;
    // The decoder keeps one byte of the transparent grey, and the format wants two.
    let high_byte: &[u8] = if source.color_type == ColorType::Grayscale { &[0] } else { &[] };
    info.trns = source.trns.map(|transparent| [high_byte, &transparent].concat().into());
    let copies = [Filter::NoFilter, Filter::Adaptive].map(|filter| encode(info.clone(), filter, &packed));
    copies.into_iter().flatten().min_by_key(Vec::len)
}

fn pack(samples: &[u8], depth: usize) -> u8 {
    let shifts = (0..8).step_by(depth).rev();
    samples.iter().zip(shifts).fold(0, |byte, (sample, shift)| byte | sample << shift)
}

fn encode(info: Info<'_>, filter: Filter, rows: &[u8]) -> Option<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::with_info(&mut file, info).ok()?;
    encoder.set_filter(filter);
    let mut writer = encoder.write_header().ok()?;
    writer.write_image_data(rows).ok()?;
    writer.finish().ok()?;
    Some(file)
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::original::stored_form;
    use crate::picture::Picture;

    /// Of noise, which no encoder can shrink. Its first colour is transparent.
    fn marked_png(depth: BitDepth, colours: ColorType, orientation: u8) -> Vec<u8> {
        let mut random = StdRng::seed_from_u64(1);
        let mut noise = |length| {
            let mut bytes = vec![0; length];
            random.fill_bytes(&mut bytes);
            bytes
        };
        let mut info = Info::with_size(203, 150);
        info.bit_depth = depth;
        info.color_type = colours;
        let exif = [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[orientation][..], &[0; 6]];
        info.exif_metadata = Some(exif.concat().into());
        info.trns = Some(vec![0, 0].into());
        if colours == ColorType::Indexed {
            info.palette = Some(noise(3 << depth as usize).into());
            info.trns = Some(vec![0].into());
        }
        encode(info, Filter::NoFilter, &noise((203 * depth as usize).div_ceil(8) * 150)).unwrap()
    }

    #[test]
    fn a_png_with_few_colours_is_rotated_without_growing() {
        for depth in [BitDepth::One, BitDepth::Two, BitDepth::Four, BitDepth::Eight] {
            for (colours, orientation) in
                [(ColorType::Indexed, 6), (ColorType::Indexed, 2), (ColorType::Grayscale, 7)]
            {
                let file = marked_png(depth, colours, orientation);
                let picture = Picture::decode(&file).unwrap();
                assert!(picture.was_rotated);
                let (_, stored) = stored_form(&file, &picture).unwrap();
                assert!(
                    stored.len() <= file.len() * 21 / 20,
                    "{depth:?}: {} to {}",
                    file.len(),
                    stored.len()
                );
                assert!(!Picture::decode(&stored).unwrap().was_rotated);
                let upright = image::load_from_memory(&picture.png().unwrap()).unwrap().into_rgba8();
                assert!(
                    image::load_from_memory(&stored).unwrap().into_rgba8() == upright,
                    "{depth:?} {colours:?}"
                );
            }
        }
    }
}
