//! A post's poll.

pub mod store;
mod vote;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown, at_most};
use jishi_kernel::{Error, Result, Timestamp, text};
use jishi_words::Filter;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

pub use self::vote::{NewVote, PollOption, PollView, Tally};
use crate::post::Purpose;

const MAX_OPTIONS: usize = 10;

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = DraftPoll)]
pub struct Poll {
    pub question: Option<String>,
    pub options: Vec<String>,
    pub closes_at: Option<Timestamp>,
}

#[derive(Default, Deserialize, ToSchema)]
pub struct PollPatch {
    /// If the title is not the question.
    #[serde(default)]
    #[schema(value_type = Option<String>, min_length = 1, max_length = 140)]
    question: Field<String>,
    /// 2 to 10 different texts of up to 64 characters. A new poll needs them; in a draft they can be unfinished.
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, nullable = false, max_items = 10)]
    options: Field<Vec<String>>,
    #[serde(default)]
    #[schema(value_type = Option<Timestamp>)]
    closes_at: Field<Timestamp>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl From<Poll> for PollPatch {
    fn from(Poll { question, options, closes_at }: Poll) -> Self {
        Self {
            question: question.into(),
            options: Field::Set(options),
            closes_at: closes_at.into(),
            ..Self::default()
        }
    }
}

impl PollPatch {
    pub fn as_sent(&self) -> Value {
        json!([self.question.given(), self.options.given(), self.closes_at.given()])
    }

    pub fn check(self, purpose: Purpose, words: &Filter, outer: &mut Problems) -> PollChanges {
        let (mut problems, is_draft) = (Problems::new(&self.unknown), purpose == Purpose::Drafting);
        let line = |text: String, max_chars| match is_draft && text.trim().is_empty() {
            true => Ok(String::new()),
            false => text::line(max_chars)(text).and_then(|text| words.check(&text).map(|()| text)),
        };
        let question = problems.clearable_with("question", self.question, |text| line(text, 140));
        let options = problems.replacement_with("options", self.options, |options| {
            let options = at_most(MAX_OPTIONS)(options)?;
            if !is_draft && options.len() < 2 {
                return Err(Invalid::new("too_few", "must have at least 2 items"));
            }
            if !is_draft && (1..options.len()).any(|at| options[..at].contains(&options[at])) {
                return Err(Invalid::new("repeated", "must all be different"));
            }
            let checked: Result<_, _> = options.into_iter().map(|text| line(text, 64)).collect();
            checked.map_err(|invalid| Invalid::new(invalid.code, format!("each item {}", invalid.message)))
        });
        let closes_at = problems.clearable_with("closes_at", self.closes_at, Ok);
        outer.nest("poll", problems);
        PollChanges { question, options, closes_at, is_draft }
    }
}

/// `None` keeps what is there.
#[derive(Clone)]
pub struct PollChanges {
    question: Option<Option<String>>,
    options: Option<Vec<String>>,
    closes_at: Option<Option<Timestamp>>,
    is_draft: bool,
}

impl PollChanges {
    pub fn merge(self, old: Option<Poll>) -> Result<Poll> {
        let old = old.unwrap_or_default();
        let poll = Poll {
            question: self.question.unwrap_or(old.question).filter(|question| !question.is_empty()),
            options: self.options.unwrap_or(old.options),
            closes_at: self.closes_at.unwrap_or(old.closes_at),
        };
        (self.is_draft || !poll.options.is_empty())
            .then_some(poll)
            .ok_or_else(|| Error::invalid("poll.options", jishi_kernel::errors::required()))
    }
}

impl Poll {
    fn is_closed_at(&self, now: Timestamp) -> bool {
        self.closes_at.is_some_and(|end| end <= now)
    }

    /// For a new poll. An edit may set a time that has passed, which closes the poll.
    pub fn require_open_at(&self, now: Timestamp) -> Result<()> {
        let refusal =
            || Error::invalid("poll.closes_at", Invalid::new("in_the_past", "must be in the future"));
        (!self.is_closed_at(now)).then_some(()).ok_or_else(refusal)
    }
}
