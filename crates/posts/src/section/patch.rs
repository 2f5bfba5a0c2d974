//! What operators send about sections.

use jishi_kernel::input::{Field, Problems, Unknown, within};
use jishi_kernel::{Result, SectionId, text};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{SectionSettings, SectionStatus, Weight};

pub const MAX_SORT_ORDER: i64 = i32::MAX as i64;

#[derive(Clone, Deserialize, ToSchema)]
#[schema(example = json!({"name": "美食"}))]
pub struct SectionPatch {
    /// A new section needs one.
    #[serde(default)]
    #[schema(value_type = Option<String>, nullable = false, min_length = 1, max_length = 24)]
    name: Field<String>,
    /// Multiplies the hot score of its posts. At most two decimals; 1 at first.
    #[serde(default)]
    #[schema(value_type = Option<f64>, nullable = false, minimum = 0, maximum = 10_000)]
    weight: Field<Weight>,
    /// Lower comes first; 0 at first.
    #[serde(default)]
    #[schema(value_type = Option<i32>, nullable = false)]
    sort_order: Field<i64>,
    #[serde(default)]
    #[schema(value_type = Option<SectionStatus>, nullable = false)]
    status: Field<SectionStatus>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl SectionPatch {
    /// `old` is `None` for a new section.
    pub(super) fn merge(self, old: Option<&SectionSettings>) -> Result<SectionSettings> {
        let mut problems = Problems::new(&self.unknown);
        let name = match old {
            None => problems.required_with("name", self.name, text::line(24)),
            Some(_) => problems.replacement_with("name", self.name, text::line(24)),
        };
        let status = SectionStatus::Visible;
        let first = SectionSettings {
            name: String::new(),
            weight: Weight(100),
            sort_order: 0,
            status,
            merged_into_id: None,
        };
        let old = old.cloned().unwrap_or(first);
        let sort_order = problems.replacement_with(
            "sort_order",
            self.sort_order,
            within(-MAX_SORT_ORDER..=MAX_SORT_ORDER),
        );
        let settings = SectionSettings {
            name: name.unwrap_or(old.name),
            weight: problems.replacement_with("weight", self.weight, Ok).unwrap_or(old.weight),
            sort_order: sort_order.unwrap_or(old.sort_order),
            status: problems.replacement_with("status", self.status, Ok).unwrap_or(old.status),
            ..old
        };
        problems.finish().map(|()| settings)
    }
}

#[derive(Deserialize, ToSchema)]
pub struct SectionMerge {
    /// Why; kept in the audit record.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 255)]
    reason: Field<String>,
    /// The section that is to show this one's posts.
    #[serde(default)]
    #[schema(value_type = SectionId, required)]
    into_id: Field<SectionId>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl SectionMerge {
    pub(super) fn check(self) -> Result<(String, SectionId)> {
        let mut problems = Problems::new(&self.unknown);
        let (reason, into_id) =
            (problems.reason(self.reason), problems.required_with("into_id", self.into_id, Ok));
        problems.finish_with(|| reason.zip(into_id))
    }
}
