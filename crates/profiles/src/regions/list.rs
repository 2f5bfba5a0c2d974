//! Listing regions, for a picker.

use jishi_kernel::Result;
use jishi_kernel::input::{Digits, Field, Problems, Request, Unknown};
use jishi_kernel::page::{Cursor, MAX_LIMIT, Page, PageRequest};
use serde::Serialize;
use utoipa::ToSchema;

use crate::Profiles;

#[derive(Serialize, ToSchema)]
pub struct Region {
    #[schema(example = "440300")]
    pub code: String,
    #[schema(example = "深圳市")]
    pub name: String,
    pub has_children: bool,
}

#[derive(Request)]
#[request(query)]
pub struct RegionQuery {
    /// A region's code
    parent: Field<String>,
    /// At most, and by default, 100
    #[request(default = MAX_LIMIT)]
    limit: Field<Digits<1, MAX_LIMIT>>,
    /// The `next_cursor` of the page before
    cursor: Field<Cursor>,
    unknown: Unknown,
}

impl Profiles {
    /// The provinces, or the level below `parent`, by code.
    pub fn list_regions(&self, query: RegionQuery) -> Result<Page<Region>> {
        let regions = self.regions.get();
        let mut problems = Problems::default();
        let parent = problems.optional_with("parent", query.parent, |code| regions.city(code));
        problems.add_unknown(&query.unknown);
        let limit = problems.optional("limit", query.limit).unwrap_or(MAX_LIMIT);
        let page = PageRequest::after(problems.optional("cursor", query.cursor), limit);
        problems.finish()?;
        let last = format!("{:06}", page.last.unwrap_or(0));
        let level: Vec<_> = match &parent {
            Some(parent) => regions.children(parent).collect(),
            None => regions.provinces().collect(),
        };
        let items = level.into_iter().filter(|(code, _)| **code > last).map(|(code, name)| Region {
            code: code.clone(),
            name: name.clone(),
            has_children: regions.children(code).next().is_some(),
        });
        Ok(page.page(items.collect(), |region| region.code.parse::<i64>().unwrap_or_default()))
    }
}
