//! Coordinates and distances. The earth is taken as a sphere, which errs by at most 0.6%.

use std::ops::RangeInclusive;

use jishi_kernel::field_type;
use jishi_kernel::input::{FromJson, Invalid, Problems};
use jishi_platform::db::Columns;
use jishi_platform::integer_column;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::errors;

const EARTH_RADIUS_METERS: f64 = 6_371_008.8;
const MICRODEGREES_PER_DEGREE: i64 = 1_000_000;
const MAX_LATITUDE: i64 = 90;
const MAX_LONGITUDE: i64 = 180;

/// An angle in millionths of a degree. One millionth is about a tenth of a metre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Degrees(pub i64);

integer_column!(Degrees, |degrees| degrees.0, |stored| Some(Degrees(stored)));

impl From<f64> for Degrees {
    fn from(degrees: f64) -> Self {
        Self((degrees * MICRODEGREES_PER_DEGREE as f64).round() as i64)
    }
}

impl From<Degrees> for f64 {
    fn from(Degrees(microdegrees): Degrees) -> Self {
        microdegrees as f64 / MICRODEGREES_PER_DEGREE as f64
    }
}

/// Reads a number, or a text as in a query or a file.
impl FromJson for Degrees {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        number.filter(|number| number.is_finite()).map(Self::from).ok_or_else(errors::not_degrees)
    }
}

impl Degrees {
    fn within(self, max_degrees: i64) -> Result<Self, Invalid> {
        match plus_or_minus(max_degrees).contains(&self.0) {
            true => Ok(self),
            false => Err(jishi_kernel::errors::out_of_range(-max_degrees, max_degrees)),
        }
    }

    fn radians(self) -> f64 {
        f64::from(self).to_radians()
    }
}

/// The range from `-degrees` to `degrees`, in millionths.
fn plus_or_minus(degrees: i64) -> RangeInclusive<i64> {
    -degrees * MICRODEGREES_PER_DEGREE..=degrees * MICRODEGREES_PER_DEGREE
}

field_type! {
    pub struct Latitude: Degrees,
    check = |degrees| degrees.within(MAX_LATITUDE),
    schema = json!({"type": "number", "format": "double", "minimum": -MAX_LATITUDE, "maximum": MAX_LATITUDE}),
}

field_type! {
    pub struct Longitude: Degrees,
    check = |degrees| degrees.within(MAX_LONGITUDE),
    schema = json!({"type": "number", "format": "double", "minimum": -MAX_LONGITUDE, "maximum": MAX_LONGITUDE}),
}

pub fn require_both_or_neither(has_latitude: bool, has_longitude: bool, problems: &mut Problems) {
    if has_latitude && !has_longitude {
        problems.add("longitude", errors::required_with_latitude());
    } else if has_longitude && !has_latitude {
        problems.add("latitude", errors::required_with_longitude());
    }
}

#[derive(Clone, Copy, Debug, Columns)]
pub struct GeoPoint {
    pub latitude: Degrees,
    pub longitude: Degrees,
}

/// Both ranges are in millionths of a degree.
pub struct BoundingBox {
    pub latitudes: RangeInclusive<i64>,
    pub longitudes: RangeInclusive<i64>,
}

impl GeoPoint {
    pub fn meters_to(self, other: Self) -> i64 {
        let haversine = |a: Degrees, b: Degrees| ((a.radians() - b.radians()) / 2.0).sin().powi(2);
        let cosines = self.latitude.radians().cos() * other.latitude.radians().cos();
        let sum =
            haversine(self.latitude, other.latitude) + cosines * haversine(self.longitude, other.longitude);
        (2.0 * EARTH_RADIUS_METERS * sum.sqrt().min(1.0).asin()).round() as i64
    }

    /// A box that holds every point within `radius_meters`.
    pub fn bounding_box(self, radius_meters: i64) -> BoundingBox {
        // One metre is added, since distances are rounded.
        let angle = (radius_meters + 1) as f64 / EARTH_RADIUS_METERS;
        let around = |Degrees(centre), radians: f64| {
            let offset = Degrees::from(radians.to_degrees()).0;
            centre - offset..=centre + offset
        };
        let sine = angle.sin() / self.latitude.radians().cos();
        let world = plus_or_minus(MAX_LONGITUDE);
        // If the circle covers a pole or the date line, any longitude may be near.
        let longitudes = (sine < 1.0)
            .then(|| around(self.longitude, sine.asin()))
            .filter(|range| world.contains(range.start()) && world.contains(range.end()));
        BoundingBox { latitudes: around(self.latitude, angle), longitudes: longitudes.unwrap_or(world) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn point(latitude: f64, longitude: f64) -> GeoPoint {
        GeoPoint { latitude: latitude.into(), longitude: longitude.into() }
    }

    #[test]
    fn a_degree_is_111_km_and_at_sixty_north_half_of_that_across() {
        assert_eq!(point(39.0, 116.0).meters_to(point(40.0, 116.0)), 111_195);
        assert_eq!(point(60.0, 179.5).meters_to(point(60.0, -179.5)), 55_597);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 4096, ..ProptestConfig::default() })]

        #[test]
        fn the_box_holds_every_point_within_its_radius(
            latitude in prop_oneof![-90.0..90.0, 89.5..90.0], longitude in prop_oneof![-180.0..180.0, 179.5..180.0],
            north in -0.5..0.5_f64, east in -0.5..0.5_f64,
        ) {
            let centre = point(latitude, longitude);
            let other = point((latitude + north).clamp(-90.0, 90.0), (longitude + east + 540.0) % 360.0 - 180.0);
            let BoundingBox { latitudes, longitudes } = centre.bounding_box(centre.meters_to(other));
            prop_assert!(latitudes.contains(&other.latitude.0) && longitudes.contains(&other.longitude.0));
        }
    }
}
