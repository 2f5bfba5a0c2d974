//! The calls of `calls.toml`: what is sent, and what a good reply holds.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::connection::Reply;

/// Found from the working directory, so that a binary which was built elsewhere sends this checkout's calls.
const CALLS: &str = if cfg!(test) { "calls.toml" } else { "bench/calls.toml" };

/// The values of a name in a template. The caller's number chooses among them.
pub type Lists = HashMap<String, Arc<[String]>>;

/// Which request it is.
#[derive(Clone, Copy)]
pub struct RequestIndex {
    pub number: u64,
    /// From 0.
    pub caller: usize,
    /// How often every caller has had a turn.
    pub lap: u64,
}

enum Part {
    Text(String),
    Number,
    Lap,
    List(Arc<[String]>),
}

/// Text with names in angle brackets.
struct Template(Vec<Part>);

impl Template {
    fn parse(text: &str, lists: &Lists) -> Result<Self> {
        let part = |(index, piece): (usize, &str)| {
            Ok(match piece {
                _ if index % 2 == 0 => Part::Text(piece.to_owned()),
                "number" => Part::Number,
                "lap" => Part::Lap,
                name => {
                    Part::List(lists.get(name).with_context(|| format!("give --list {name}=FILE"))?.clone())
                }
            })
        };
        text.split(['<', '>']).enumerate().map(part).collect::<Result<_>>().map(Self)
    }

    fn write(&self, turn: RequestIndex, into: &mut Vec<u8>) {
        for part in &self.0 {
            match part {
                Part::Text(text) => into.extend(text.as_bytes()),
                Part::Number => _ = write!(into, "{}", turn.number),
                Part::Lap => _ = write!(into, "{}", turn.lap),
                Part::List(values) => into.extend(values[turn.caller].as_bytes()),
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    request: String,
    #[serde(default)]
    headers: Vec<String>,
    #[serde(default)]
    body: String,
    status: u16,
    holds: String,
}

pub struct Call {
    head: Template,
    body: Template,
    status: u16,
    holds: Template,
}

impl Call {
    pub fn named(name: &str, lists: &Lists) -> Result<Self> {
        let text = std::fs::read_to_string(CALLS).context("run this in the repository's root")?;
        let all: HashMap<String, Written> = toml::from_str(&text)?;
        let written = all.get(name).with_context(|| format!("calls.toml has no {name}"))?;
        let headers = written.headers.iter().fold(String::new(), |all, header| all + header + "\r\n");
        Ok(Self {
            head: Template::parse(
                &format!("{} HTTP/1.1\r\nHost: localhost\r\n{headers}", written.request),
                lists,
            )?,
            body: Template::parse(&written.body, lists)?,
            status: written.status,
            holds: Template::parse(&written.holds, lists)?,
        })
    }

    pub fn write(&self, turn: RequestIndex, into: &mut Vec<u8>) {
        let mut body = Vec::new();
        self.body.write(turn, &mut body);
        self.head.write(turn, into);
        if !body.is_empty() {
            let _ = write!(into, "Content-Length: {}\r\n", body.len());
        }
        into.extend(b"\r\n");
        into.extend(body);
    }

    /// A fast error is not a result.
    pub fn check(&self, turn: RequestIndex, reply: &Reply<'_>) -> Result<()> {
        let mut wanted = Vec::new();
        self.holds.write(turn, &mut wanted);
        ensure!(
            reply.status == self.status
                && (wanted.is_empty() || reply.body.windows(wanted.len()).any(|part| part == wanted)),
            "wanted {} with {}, but got {}: {}",
            self.status,
            String::from_utf8_lossy(&wanted),
            reply.status,
            String::from_utf8_lossy(reply.body)
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_counts_only_with_the_right_status_and_the_callers_own_data() {
        let list = |name: &str| (name.to_owned(), ["7".to_owned(), "8".to_owned()].into());
        let call = Call::named("profile", &[list("member"), list("token")].into()).unwrap();
        let check = |status, body: &str| {
            call.check(
                RequestIndex { number: 1, caller: 1, lap: 0 },
                &Reply { status, body: body.as_bytes() },
            )
            .is_ok()
        };
        assert!(check(200, r#"{"id":"8"}"#));
        assert!(!check(200, r#"{"id":"7"}"#));
        assert!(!check(404, r#"{"id":"8"}"#));
    }
}
