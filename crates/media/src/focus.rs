//! The point that a cover is cropped around.

use jishi_kernel::input::{Field, FromJson, Invalid, Problems};
use jishi_platform::db::Columns;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::errors;

const MAX_PERCENT: i64 = 100;

/// A point in an image, in percent from its left and top edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, Columns)]
pub struct Focus {
    #[column(name = "focus_x")]
    pub x: i64,
    #[column(name = "focus_y")]
    pub y: i64,
}

impl Focus {
    pub const CENTRE: Self = Self { x: 50, y: 50 };
}

/// In percent from the left and top edges. What is left out stays, and null is the centre.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct FocusPatch {
    #[schema(minimum = 0, maximum = 100)]
    x: Option<i64>,
    #[schema(minimum = 0, maximum = 100)]
    y: Option<i64>,
}

jishi_kernel::schema_by_reference!(FocusPatch);

impl From<Focus> for FocusPatch {
    fn from(Focus { x, y }: Focus) -> Self {
        Self { x: Some(x), y: Some(y) }
    }
}

impl FromJson for FocusPatch {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        let refusal = || errors::not_a_point(0, MAX_PERCENT);
        let percent = |value: Value| match value {
            Value::Null => Ok(Focus::CENTRE.x),
            _ => value.as_i64().filter(|percent| (0..=MAX_PERCENT).contains(percent)).ok_or_else(refusal),
        };
        let mut point = Map::from_json(value)?;
        let x = point.remove("x").map(percent).transpose()?;
        let y = point.remove("y").map(percent).transpose()?;
        point.is_empty().then_some(Self { x, y }).ok_or_else(refusal)
    }
}

impl FocusPatch {
    pub fn read(field: Field<Self>, problems: &mut Problems) -> Self {
        problems
            .clearable("cover_focus", field)
            .map(|patch| patch.unwrap_or(Focus::CENTRE.into()))
            .unwrap_or_default()
    }

    pub fn merge(self, old: Focus) -> Focus {
        Focus { x: self.x.unwrap_or(old.x), y: self.y.unwrap_or(old.y) }
    }
}
