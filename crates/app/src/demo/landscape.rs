//! Pictures for the demo: hills under a sun.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use jishi_kernel::{Error, Result};
use rand::prelude::*;

/// The sky, the horizon and the nearest hill.
const PALETTES: [[[f32; 3]; 3]; 4] = [
    [[112.0, 168.0, 220.0], [236.0, 240.0, 226.0], [44.0, 98.0, 78.0]],
    [[92.0, 84.0, 150.0], [252.0, 190.0, 140.0], [52.0, 40.0, 74.0]],
    [[238.0, 170.0, 110.0], [254.0, 236.0, 196.0], [140.0, 66.0, 44.0]],
    [[60.0, 130.0, 150.0], [214.0, 236.0, 228.0], [22.0, 62.0, 84.0]],
];
const SUN: [f32; 3] = [255.0, 248.0, 228.0];
const HILLS: usize = 4;

pub(super) fn paint(width: u32, height: u32, random: &mut StdRng) -> Result<Vec<u8>> {
    let [sky, horizon, near] = PALETTES[random.random_range(0..PALETTES.len())];
    let across = width as f32;
    let down = height as f32;
    let sun = (across * random.random_range(0.2..0.8), down * random.random_range(0.18..0.35));
    let waves: [(f32, f32); HILLS] =
        std::array::from_fn(|_| (random.random_range(3.0..8.0), random.random_range(0.0..6.0)));
    let ridge = |x: u32, hill: usize| {
        let turn = x as f32 / across * waves[hill].0 + waves[hill].1;
        down * (0.48 + 0.12 * hill as f32 + 0.06 * turn.sin() + 0.015 * (2.7 * turn).sin())
    };
    let ridges =
        Vec::from_iter((0..width).map(|x| std::array::from_fn::<_, HILLS, _>(|hill| ridge(x, hill))));
    let picture = RgbImage::from_fn(width, height, |x, y| {
        let ridges = ridges[x as usize];
        let x = x as f32;
        let y = y as f32;
        let mut colour =
            mix(mix(sky, horizon, y / down * 1.8), SUN, down * 0.09 - (x - sun.0).hypot(y - sun.1));
        for (hill, ridge) in ridges.into_iter().enumerate().filter(|(_, ridge)| y > *ridge) {
            colour = mix(colour, mix(horizon, near, (hill + 1) as f32 / HILLS as f32), y - ridge);
        }
        Rgb(colour.map(|channel| channel as u8))
    });
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png).map_err(Error::internal)?;
    Ok(file.into_inner())
}

fn mix(from: [f32; 3], to: [f32; 3], share: f32) -> [f32; 3] {
    let share = share.clamp(0.0, 1.0);
    [0, 1, 2].map(|channel| from[channel] + (to[channel] - from[channel]) * share)
}
