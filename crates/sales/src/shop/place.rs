//! Points on the earth, taken as a sphere. That errs by at most 0.6%.

use std::ops::RangeInclusive;

use jishi_kernel::input::{FromJson, Invalid};
use serde::{Deserialize, Serialize};

const EARTH_RADIUS_METERS: f64 = 6_371_008.8;
const PER_DEGREE: i64 = 1_000_000;

/// Held in millionths, which is a tenth of a metre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Degrees(pub i64);

impl From<f64> for Degrees {
    fn from(degrees: f64) -> Self {
        Self((degrees * PER_DEGREE as f64).round() as i64)
    }
}

impl From<Degrees> for f64 {
    fn from(Degrees(millionths): Degrees) -> Self {
        millionths as f64 / PER_DEGREE as f64
    }
}

/// Also from text, as in a query or a file.
impl FromJson for Degrees {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        let number =
            value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite());
        number.map(Self::from).ok_or_else(|| Invalid::wrong_type("a number of degrees, such as 39.9087"))
    }
}

impl Degrees {
    pub fn latitude(self) -> Result<Self, Invalid> {
        self.within(90)
    }

    pub fn longitude(self) -> Result<Self, Invalid> {
        self.within(180)
    }

    fn within(self, most: i64) -> Result<Self, Invalid> {
        let refusal = || Invalid::new("out_of_range", format!("must be from -{most} to {most}"));
        (-most * PER_DEGREE..=most * PER_DEGREE).contains(&self.0).then_some(self).ok_or_else(refusal)
    }

    fn radians(self) -> f64 {
        f64::from(self).to_radians()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub latitude: Degrees,
    pub longitude: Degrees,
}

impl Place {
    pub fn meters_to(self, other: Self) -> i64 {
        let haversine = |a: Degrees, b: Degrees| ((a.radians() - b.radians()) / 2.0).sin().powi(2);
        let narrowing = self.latitude.radians().cos() * other.latitude.radians().cos();
        let sum =
            haversine(self.latitude, other.latitude) + narrowing * haversine(self.longitude, other.longitude);
        (2.0 * EARTH_RADIUS_METERS * sum.sqrt().min(1.0).asin()).round() as i64
    }

    /// The latitudes and longitudes of a box that holds every place within `meters`.
    pub fn surroundings(self, meters: i64) -> [RangeInclusive<i64>; 2] {
        // One more, since distances are rounded.
        let angle = (meters + 1) as f64 / EARTH_RADIUS_METERS;
        let around = |Degrees(centre), radians: f64| {
            let reach = Degrees::from(radians.to_degrees()).0;
            centre - reach..=centre + reach
        };
        let (sine, world) =
            (angle.sin() / self.latitude.radians().cos(), -180 * PER_DEGREE..=180 * PER_DEGREE);
        // Over a pole or the date line, any longitude may be near.
        let longitudes = (sine < 1.0).then(|| around(self.longitude, sine.asin()));
        let longitudes =
            longitudes.filter(|range| world.contains(range.start()) && world.contains(range.end()));
        [around(self.latitude, angle), longitudes.unwrap_or(world)]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn place(latitude: f64, longitude: f64) -> Place {
        Place { latitude: latitude.into(), longitude: longitude.into() }
    }

    #[test]
    fn a_degree_is_111_km_and_at_sixty_north_half_of_that_across() {
        assert_eq!(place(39.0, 116.0).meters_to(place(40.0, 116.0)), 111_195);
        assert_eq!(place(60.0, 179.5).meters_to(place(60.0, -179.5)), 55_597);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 4096, ..ProptestConfig::default() })]

        #[test]
        fn the_box_holds_every_place_within_its_reach(
            latitude in prop_oneof![-90.0..90.0, 89.5..90.0], longitude in prop_oneof![-180.0..180.0, 179.5..180.0],
            north in -0.5..0.5_f64, east in -0.5..0.5_f64,
        ) {
            let centre = place(latitude, longitude);
            let other = place((latitude + north).clamp(-90.0, 90.0), (longitude + east + 540.0) % 360.0 - 180.0);
            let [latitudes, longitudes] = centre.surroundings(centre.meters_to(other));
            prop_assert!(latitudes.contains(&other.latitude.0) && longitudes.contains(&other.longitude.0));
        }
    }
}
