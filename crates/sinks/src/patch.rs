//! The request that creates a webhook or changes a sink.

use jishi_kernel::input::{Field, Invalid, Line, List, Problems, Request, Unknown, WebUrl};
use jishi_kernel::{Result, text};
use jishi_platform::outbound::AddressGuard;
use serde_json::json;

use crate::errors;
use crate::model::{Kind, Sink, Status, pattern_matches};

const MAX_EVENT_TYPES: usize = 100;
/// How much of a refused event type its error repeats.
const MAX_QUOTED_CHARS: usize = 64;

#[derive(Clone, Debug, Request)]
#[request(create = NewWebhook)]
#[request(example = json!({"name": "search", "url": "https://search.example.com/jishi", "event_types": ["jishi.profile.*"]}))]
pub struct SinkPatch {
    /// A new webhook needs one.
    #[request(required_on_create)]
    name: Field<Line<64>>,
    /// Only for a webhook, and a new one needs it.
    #[request(required_on_create)]
    url: Field<WebUrl>,
    /// Whole types, or their starts with `*`. Each must match at least one type. Empty for all.
    event_types: Field<List<String, MAX_EVENT_TYPES>>,
    /// A paused sink keeps its position, and its events.
    #[request(not_null)]
    status: Field<Status>,
    unknown: Unknown,
}

impl SinkPatch {
    /// Fills in a new webhook, which has no name or URL yet.
    pub(crate) fn create(self, blank: &Sink, guard: &AddressGuard) -> Result<Sink> {
        let mut problems = Problems::new(&self.unknown);
        if self.name.is_absent() {
            problems.add("name", jishi_kernel::errors::required());
        }
        if self.url.is_absent() {
            problems.add("url", jishi_kernel::errors::required());
        }
        self.merge_into(blank, guard, problems)
    }

    pub(crate) fn merge(self, old: &Sink, guard: &AddressGuard) -> Result<Sink> {
        let problems = Problems::new(&self.unknown);
        self.merge_into(old, guard, problems)
    }

    fn merge_into(self, old: &Sink, guard: &AddressGuard, mut problems: Problems) -> Result<Sink> {
        let url = match self.url {
            Field::Set(_) if old.kind != Kind::Webhook => {
                problems.check("url", Err(errors::broker_has_no_url()))
            }
            url => problems.replacement_with("url", url, |url| check_address(url, guard)),
        };
        let name = problems.replacement("name", self.name);
        let event_types = problems.clearable_with("event_types", self.event_types, |patterns| {
            check_event_types(patterns, &old.event_types)
        });
        let status = problems.replacement("status", self.status);
        problems.finish()?;
        Ok(Sink {
            name: name.unwrap_or_else(|| old.name.clone()),
            url: url.or_else(|| old.url.clone()),
            event_types: event_types.map_or_else(|| old.event_types.clone(), Option::unwrap_or_default),
            status: status.unwrap_or(old.status),
            ..old.clone()
        })
    }
}

fn check_address(url: String, guard: &AddressGuard) -> Result<String, Invalid> {
    guard.check_literal(&text::web_url(&url)?).map_err(|_| errors::address_not_allowed())?;
    Ok(url)
}

/// A pattern that the sink already has may stay, even if it matches nothing, so that it blocks no other edit.
fn check_event_types(patterns: Vec<String>, stored: &[String]) -> Result<Vec<String>, Invalid> {
    let is_known = |pattern: &str| {
        pattern.starts_with("jishi.")
            && jishi_events::all().any(|event_type| pattern_matches(pattern, event_type.name))
    };
    match patterns.iter().find(|pattern| !stored.contains(pattern) && !is_known(pattern)) {
        Some(unknown) => Err(errors::unknown_event_type(text::truncate(unknown, MAX_QUOTED_CHARS))),
        None => Ok(patterns),
    }
}
