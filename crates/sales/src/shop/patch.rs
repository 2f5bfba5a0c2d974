//! What a shop may hold: the same rules for a new one, an edit and an import.

use jishi_kernel::input::{Field, Invalid, Problems, Unknown, at_most};
use jishi_kernel::{Cents, Result, text};
use serde::Deserialize;
use utoipa::ToSchema;

use super::place::Degrees;
use super::{ShopDetails, ShopStatus};

const MAX_IMAGES: usize = 9;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[schema(example = json!({"name": "护国寺小吃"}))]
pub struct ShopPatch {
    /// A new shop needs one.
    #[serde(default)]
    #[schema(value_type = Option<String>, nullable = false, min_length = 1, max_length = 128)]
    pub(super) name: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>, min_length = 1, max_length = 32)]
    category: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 255)]
    pub(super) address: Field<String>,
    /// Goes together with `longitude`.
    #[serde(default)]
    #[schema(value_type = Option<f64>, minimum = -90, maximum = 90)]
    latitude: Field<Degrees>,
    #[serde(default)]
    #[schema(value_type = Option<f64>, minimum = -180, maximum = 180)]
    longitude: Field<Degrees>,
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 255)]
    opening_hours: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<Cents>)]
    average_price_cents: Field<Cents>,
    /// URLs, in the order in which they are shown.
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 9)]
    images: Field<Vec<String>>,
    /// Hiding a shop pauses its sales.
    #[serde(default)]
    #[schema(value_type = Option<ShopStatus>, nullable = false)]
    status: Field<ShopStatus>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl ShopPatch {
    /// `old` is `None` for a new shop.
    pub(super) fn merge(self, old: Option<&ShopDetails>) -> Result<ShopDetails> {
        let mut problems = Problems::new(&self.unknown);
        let name = match old {
            None => problems.required_with("name", self.name, text::line(128)),
            Some(_) => problems.replacement_with("name", self.name, text::line(128)),
        };
        let old = old.cloned().unwrap_or_default();
        let is_given = |field: &Field<Degrees>, old: Option<Degrees>| match field {
            Field::Absent => old.is_some(),
            field => !matches!(field, Field::Null),
        };
        require_both(
            is_given(&self.latitude, old.latitude),
            is_given(&self.longitude, old.longitude),
            &mut problems,
        );
        let (hours, price) = (self.opening_hours, self.average_price_cents);
        let details = ShopDetails {
            name: name.unwrap_or(old.name),
            category: problems.merge_with("category", self.category, &old.category, category),
            address: problems.merge_with("address", self.address, &old.address, text::paragraph(255)),
            latitude: problems.merge_with("latitude", self.latitude, &old.latitude, Degrees::latitude),
            longitude: problems.merge_with("longitude", self.longitude, &old.longitude, Degrees::longitude),
            opening_hours: problems.merge_with(
                "opening_hours",
                hours,
                &old.opening_hours,
                text::paragraph(255),
            ),
            average_price_cents: problems.merge_with(
                "average_price_cents",
                price,
                &old.average_price_cents,
                Ok,
            ),
            images: problems.merge_with("images", self.images, &Some(old.images), images).unwrap_or_default(),
            status: problems.replacement_with("status", self.status, Ok).unwrap_or(old.status),
        };
        problems.finish().map(|()| details)
    }
}

pub(super) fn require_both(has_latitude: bool, has_longitude: bool, problems: &mut Problems) {
    if has_latitude != has_longitude {
        let (missing, given) =
            if has_latitude { ("longitude", "latitude") } else { ("latitude", "longitude") };
        problems.add(missing, Invalid::new("required", format!("is required with {given}")));
    }
}

/// Trimmed, since MySQL would compare it without trailing spaces, and SQLite with them.
pub(super) fn category(text: String) -> Result<String, Invalid> {
    text::line(32)(text.trim().to_owned())
}

fn images(urls: Vec<String>) -> Result<Vec<String>, Invalid> {
    at_most(MAX_IMAGES)(urls)?.iter().map(|url| text::web_url(url).map(String::from)).collect()
}
