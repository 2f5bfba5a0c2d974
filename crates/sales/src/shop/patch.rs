//! What a shop may hold. A new shop, an edit and an import follow the same rules.

use jishi_kernel::input::{Field, FieldType, Line, List, Problems, Request, Text, Unknown, WebUrl};
use jishi_kernel::{Cents, Result, field_type, text};
use serde_json::json;

use super::geo::{self, Latitude, Longitude};
use super::model::{ShopDetails, ShopStatus};

const MAX_CATEGORY_CHARS: usize = 32;

field_type! {
    /// It is trimmed, since MySQL would compare it without trailing spaces, and SQLite with them.
    pub struct CategoryName: String,
    check = |name| text::line(MAX_CATEGORY_CHARS)(name.trim().to_owned()),
    schema = json!({"type": "string", "minLength": 1, "maxLength": MAX_CATEGORY_CHARS}),
}

#[derive(Clone, Debug, Default, Request)]
#[request(create = NewShop, example = json!({"name": "护国寺小吃"}))]
pub struct ShopPatch {
    #[request(required_on_create)]
    pub(super) name: Field<Line<128>>,
    category: Field<CategoryName>,
    pub(super) address: Field<Text<255>>,
    /// Goes together with `longitude`.
    latitude: Field<Latitude>,
    longitude: Field<Longitude>,
    opening_hours: Field<Text<255>>,
    average_price_cents: Field<Cents>,
    /// URLs, in the order in which they are shown.
    images: Field<List<WebUrl, 9>>,
    /// Hiding a shop pauses its sales.
    #[request(not_null)]
    status: Field<ShopStatus>,
    unknown: Unknown,
}

impl ShopPatch {
    /// `old` is `None` for a new shop.
    pub(super) fn merge(self, old: Option<&ShopDetails>) -> Result<ShopDetails> {
        let mut problems = Problems::new(&self.unknown);
        let name = match old {
            None => problems.required("name", self.name.required()),
            Some(_) => problems.replacement("name", self.name),
        };
        let old = old.cloned().unwrap_or_default();
        let has_latitude = is_set_after_merge(&self.latitude, &old.latitude);
        let has_longitude = is_set_after_merge(&self.longitude, &old.longitude);
        geo::require_both_or_neither(has_latitude, has_longitude, &mut problems);
        let details = ShopDetails {
            name: name.unwrap_or(old.name),
            category: problems.merge("category", self.category, &old.category),
            address: problems.merge("address", self.address, &old.address),
            latitude: problems.merge("latitude", self.latitude, &old.latitude),
            longitude: problems.merge("longitude", self.longitude, &old.longitude),
            opening_hours: problems.merge("opening_hours", self.opening_hours, &old.opening_hours),
            average_price_cents: problems.merge(
                "average_price_cents",
                self.average_price_cents,
                &old.average_price_cents,
            ),
            images: problems.merge("images", self.images, &Some(old.images)).unwrap_or_default(),
            status: problems.replacement("status", self.status).unwrap_or(old.status),
        };
        problems.finish().map(|()| details)
    }
}

fn is_set_after_merge<T: FieldType>(field: &Field<T>, old: &Option<T::Value>) -> bool {
    match field {
        Field::Absent => old.is_some(),
        Field::Null => false,
        Field::Set(_) | Field::Bad(_) => true,
    }
}
