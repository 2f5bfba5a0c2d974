//! Names for the ids in a list, looked up once for the whole page.

use std::collections::{BTreeSet, HashMap};

use jishi_kernel::{Id, MemberId, OperatorId};

use super::kit::*;

/// By how the audit record names a caller.
pub struct Names(HashMap<String, Html>);

impl Names {
    /// Of the members and operators that these fields of `rows` name, as far as the role may know them.
    pub async fn of(visit: &Visit, rows: &[Value], fields: &[&str]) -> Result<Self> {
        let callers =
            BTreeSet::from_iter(rows.iter().flat_map(|row| fields.iter().map(|field| caller(&row[*field]))));
        let ids = |kind| callers.iter().filter_map(move |caller| caller.strip_prefix(kind));
        let (mut names, members) =
            (HashMap::new(), Vec::from_iter(ids("member:").filter_map(MemberId::parse)));
        if visit.may(Permission::ListProfiles) && !members.is_empty() {
            let wanted = request(json!({"ids": members, "fields": ["nickname"]}))?;
            for profile in items(&json!(visit.profiles.batch_get(visit.caller(), wanted).await?)["items"]) {
                names.insert(caller(&profile["id"]), link_to("members", profile, "nickname"));
            }
        }
        for id in ids("operator:").filter_map(OperatorId::parse) {
            let username = visit.operators.username_of(visit.caller(), id).await?;
            names.extend(username.map(|username| (format!("operator:{id}"), username.into())));
        }
        Ok(Self(names))
    }

    /// `who` is a member's id, or an actor.
    pub fn show(&self, who: &Value) -> Html {
        self.0.get(&caller(who)).cloned().unwrap_or_else(|| word("value", &string(who)).into())
    }
}

fn caller(who: &Value) -> String {
    let text = string(who);
    if MemberId::parse(&text).is_some() { format!("member:{text}") } else { text }
}
