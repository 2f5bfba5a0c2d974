//! Sections. There are few, so each instance holds all of them as they stood at one moment.

mod edit;
mod patch;
mod store;
mod tree;

use std::sync::Arc;

use jishi_kernel::input::{FromJson, Invalid, choice};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, Permission, Result, SectionId, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use self::patch::{SectionMerge, SectionPatch};
pub use self::tree::Sections;
use crate::Posts;

fn not_found() -> Error {
    Error::NotFound("no such section".into())
}
/// The id in the cache of all sections together.
const ALL: i64 = 0;

#[derive(Clone, Serialize, ToSchema)]
pub struct Section {
    pub id: SectionId,
    #[serde(flatten)]
    #[schema(inline)]
    pub settings: SectionSettings,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// What an operator sets.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SectionSettings {
    pub name: String,
    #[schema(value_type = f64)]
    pub weight: Weight,
    pub sort_order: i64,
    pub status: SectionStatus,
    /// The section that shows this one's posts instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merged_into_id: Option<SectionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SectionStatus {
    Visible = 1,
    Hidden = 2,
}

impl FromJson for SectionStatus {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        choice(value, "visible or hidden")
    }
}

/// In hundredths.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "f64", into = "Value")]
pub struct Weight(i64);

impl From<f64> for Weight {
    fn from(factor: f64) -> Self {
        Self((factor * 100.0).round() as i64)
    }
}

impl Weight {
    pub fn factor(self) -> f64 {
        self.0 as f64 / 100.0
    }
}

impl From<Weight> for Value {
    fn from(weight: Weight) -> Self {
        if weight.0 % 100 == 0 { (weight.0 / 100).into() } else { weight.factor().into() }
    }
}

impl FromJson for Weight {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        let factor = value.as_f64().ok_or_else(|| Invalid::wrong_type("a number"))?;
        let weight = Some(Self::from(factor))
            .filter(|weight| (0.0..=10_000.0).contains(&factor) && weight.factor() == factor);
        weight
            .ok_or_else(|| Invalid::new("out_of_range", "must be from 0 to 10000, with at most two decimals"))
    }
}

impl Section {
    pub(crate) fn weight(&self) -> f64 {
        self.settings.weight.factor()
    }
}

/// In their order.
fn page_of<'a>(sections: impl Iterator<Item = &'a Section>, page: &PageRequest) -> Result<Page<Section>> {
    // A cursor's rank cannot be negative.
    let place = |section: &Section| (section.settings.sort_order + patch::MAX_SORT_ORDER, section.id.get());
    let last = page.last_ranked()?;
    let mut later: Vec<_> = sections.filter(|section| Some(place(section)) > last).cloned().collect();
    later.sort_by_key(place);
    Ok(page.page(later, place))
}

impl Posts {
    pub(crate) async fn sections(&self) -> Result<Arc<Sections>> {
        self.sections
            .get(ALL, || async { self.platform.db.all(store::select_all()).await.map(Sections::new) })
            .await
    }

    /// Those that are visible and not merged into another.
    pub async fn list_sections(&self, query: PageQuery) -> Result<Page<Section>> {
        let (page, sections) = (query.by_default(MAX_LIMIT).check(MAX_LIMIT)?, self.sections().await?);
        let is_listed =
            |section: &&Section| sections.showing(section.id).is_some_and(|shown| shown.id == section.id);
        page_of(sections.all().filter(is_listed), &page)
    }

    /// A merged section is found too, and names its successor.
    pub async fn read_section(&self, id: SectionId) -> Result<Section> {
        let sections = self.sections().await?;
        sections.showing(id).and(sections.get(id)).cloned().ok_or_else(not_found)
    }

    pub async fn list_all_sections(&self, caller: &Caller, query: PageQuery) -> Result<Page<Section>> {
        caller.require(Permission::ReadContent)?;
        let page = query.by_default(STAFF_MAX_LIMIT).check(STAFF_MAX_LIMIT)?;
        page_of(self.platform.db.all(store::select_all()).await?.iter(), &page)
    }

    pub async fn read_any_section(&self, caller: &Caller, id: SectionId) -> Result<Section> {
        caller.require(Permission::ReadContent)?;
        self.platform.db.one(store::select(id)).await?.ok_or_else(not_found)
    }
}
