//! The names of the members and operators in a list, looked up once for the whole page.

use std::collections::{BTreeSet, HashMap};

use jishi_kernel::{Id, MemberId, OperatorId};

use super::prelude::*;

/// It holds only the names that the operator's role may know.
#[derive(Default)]
pub struct Names {
    members: HashMap<MemberId, Html>,
    operators: HashMap<OperatorId, String>,
}

impl Names {
    pub async fn of_members(context: &Context, ids: BTreeSet<MemberId>) -> Result<Self> {
        let mut names = Self::default();
        if context.may(Permission::ListProfiles) && !ids.is_empty() {
            let wanted = request(json!({"ids": ids, "fields": ["nickname"]}))?;
            for profile in context.profiles.batch_get(context.caller(), wanted).await?.items {
                names.members.insert(profile.id, member_link(profile.id, profile.nickname.as_deref()));
            }
        }
        Ok(names)
    }

    /// An actor is written as in the audit log, such as `operator:7`.
    pub async fn of_actors(context: &Context, actors: BTreeSet<&String>) -> Result<Self> {
        let member_ids = actors.iter().filter_map(|actor| member_id(actor)).collect();
        let mut names = Self::of_members(context, member_ids).await?;
        for actor in actors {
            if let Some(id) = operator_id(actor)
                && let Some(username) = context.operators.username_of(context.caller(), id).await?
            {
                names.operators.insert(id, username);
            }
        }
        Ok(names)
    }

    pub fn member(&self, id: MemberId) -> Html {
        self.members.get(&id).cloned().unwrap_or_else(|| id.to_string().into())
    }

    pub fn actor(&self, actor: &str) -> Html {
        let member = member_id(actor).and_then(|id| self.members.get(&id)).cloned();
        let operator = operator_id(actor).and_then(|id| self.operators.get(&id)).cloned();
        member.or(operator.map(Html::from)).unwrap_or_else(|| word("value", actor).into())
    }
}

pub fn member_link(id: MemberId, nickname: Option<&str>) -> Html {
    item_link("members", id, nickname.unwrap_or_default())
}

fn member_id(actor: &str) -> Option<MemberId> {
    MemberId::parse(actor.strip_prefix("member:")?)
}

fn operator_id(actor: &str) -> Option<OperatorId> {
    OperatorId::parse(actor.strip_prefix("operator:")?)
}
