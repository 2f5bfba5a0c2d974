//! The changes to one member's profile, and rolling them back.

use jishi_platform::audit::AuditRecord;
use jishi_profiles::ProfileView;

use super::prelude::*;
use super::{audit, members};

/// These are keys of the JSON in an audit record.
const KEPT_BY_ROLLBACK: [&str; 3] = ["status", "has_left", "has_phone"];

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    let profile = members::read(context, id).await?;
    let name = members::display_name(&profile);
    let mut page = Page::titled(context, t(format!("History of {name}"), format!("{name} 的修改历史")));
    page.button(members::back_button(id));
    let records = context.profiles.history(context.caller(), id, context.page_query()?).await?;
    let table = audit::history_table(context, &records).await?;
    page.add(table.buttons(|record| rollback_button(&page, &profile, record)));
    Ok(page)
}

fn rollback_button(page: &Page, profile: &ProfileView, record: &AuditRecord) -> Html {
    let context = page.context;
    let id = profile.id;
    let would_undo =
        json_entries(&record.audit.before).any(|(key, _)| !KEPT_BY_ROLLBACK.contains(&key.as_str()));
    let Some(version) = audit::version_before(record).filter(|_| would_undo) else { return Html::default() };
    let form = audit::rollback_form(version, profile.version).needs(Permission::EditMembers).about(t(
        "Undoes this change and all later ones, as a new version. The status and the phone stay as they are.",
        "撤销这次及之后的所有修改，并生成一个新版本。状态和手机号保持不变。",
    ));
    page.form(form, move |input| async move {
        let rollback = input.request_with("version", version)?;
        context.profiles.roll_back(&context.actor, id, input.version(), rollback).await.map(done)
    })
}
