//! One member: all that support staff are asked about, on one page.

use jishi_kernel::MemberId;
use jishi_kernel::input::Invalid;

use super::kit::*;
use super::{audit, fields, members, orders, points};

pub async fn profile(visit: &Visit) -> Result<(MemberId, Value, String)> {
    let id = visit.id()?;
    let profile: Value =
        serde_json::from_slice(&visit.profiles.read(visit.caller(), id).await?.1).map_err(Error::internal)?;
    let name = profile["nickname"].as_str().map_or(id.to_string(), Into::into);
    Ok((id, profile, name))
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let ((id, profile, name), schema) = (profile(visit).await?, fields::schema(visit)?);
    let (mut page, caller) = (Page::titled(visit, name), visit.caller());
    page.button(link_button(&format!("{ROOT}/members/{id}/history"), t("History", "修改历史")));
    if profile["status"] == "erased" {
        page.add(plain_panel(t("Profile", "资料"), Facts::of(&profile).named("id status updated_at")));
        return Ok(page);
    }
    page.button(sanctions(&page, id, &profile));

    let (mut facts, defined) = (Facts::of(&profile), fields::in_use(&schema));
    facts = facts.named("id status gender birthday city_name signature").if_set("avatar_url");
    for (key, field) in defined.iter().filter(|(key, _)| !profile["extra"][key].is_null()) {
        facts = facts.labelled(fields::title(key, field), display(key, &profile["extra"][key]));
    }
    facts = facts
        .fact("operator_tags", tags(&profile))
        .fact("completeness", format!("{}%", profile["completeness"]))
        .named("created_at");
    let about = panel(t("Profile", "资料"), edits(&page, id, &profile, &schema), facts);
    let summary = json!(visit.read_points(caller, id).await?);
    let facts = Facts::of(&summary)
        .named("balance lifetime_earned")
        .fact("tier", string(&summary["tier"]["name"]))
        .named("streak_days");
    let side = contact(&page, id).await? + panel(t("Points", "积分"), points::adjustment(&page, id), facts);
    page.add(columns([about, tag("div", "stack", side)]));

    let all = |path: String| link(&format!("{ROOT}/{path}"), t("See all", "查看全部"));
    let few = || json!({"limit": "5"});
    let entries = json!(visit.list_points_entries(caller, id, request(few())?).await?);
    let ledger =
        points::table(&page, id, Table::new(&entries["items"], t("No points yet.", "暂无积分记录。")));
    page.add(panel(t("Ledger", "积分流水"), all(format!("members/{id}/points")), ledger));
    let placed = json!(visit.sales.list_orders_of(caller, id, request(few())?).await?);
    let placed = orders::table(Table::new(&placed["items"], t("No orders yet.", "暂无订单。")), None);
    page.add(panel(word("page", "orders"), all(format!("orders?member_id={id}")), placed));
    let posts = json!(visit.posts.list_any(caller, request(json!({"author_id": id, "limit": "5"}))?).await?);
    let posts = Table::new(&posts["items"], t("No posts yet.", "暂无帖子。"))
        .linked("title", "posts")
        .columns("like_count comment_count created_at");
    let comments = link(&format!("{ROOT}/comments?author_id={id}"), word("page", "comments"));
    page.add(panel(word("page", "posts"), comments + all(format!("posts?author_id={id}")), posts));
    Ok(page)
}

fn is_internal(profile: &Value, name: &Value) -> bool {
    items(&profile["internal_operator_tags"]).contains(name)
}

fn tags(profile: &Value) -> Html {
    let chip = |name: &Value| {
        let mut words = Html::from(string(name));
        if let Some(at) = profile["operator_tag_expiries"].get(string(name)) {
            words += Html::from(t(", until ", "，至 ")) + display("expires_at", at);
        }
        match is_internal(profile, name) {
            true => badge("", words),
            false => badge("warn", words + t(" (shown to the member)", "（会员可见）").into()),
        }
    };
    let chips = Html::from_iter(items(&profile["operator_tags"]).iter().map(chip));
    if chips.is_empty() { muted("—") } else { tag("span", "chips", chips) }
}

fn new_tag_fields() -> [Field; 3] {
    [
        lines("add_operator_tags"),
        time("tags_expire_at").hint(t("Left empty, they never do.", "留空则永久有效。")),
        flag("tags_are_shown")
            .wide()
            .hint(t("Otherwise a new tag is internal: only staff see it.", "不勾选则新标签仅运营人员可见。")),
    ]
}

/// For many members, whose tags are named by typing.
pub fn tag_fields() -> impl Iterator<Item = Field> {
    let held = ["hide_operator_tags", "show_operator_tags", "remove_operator_tags"].map(lines);
    new_tag_fields().into_iter().chain(held)
}

/// For one member, whose tags are ticked.
fn held_tag_fields(profile: &Value) -> Vec<Field> {
    let held = items(&profile["operator_tags"]);
    let (internal, shown): (Vec<&Value>, Vec<&Value>) =
        held.iter().partition(|name| is_internal(profile, name));
    let lists = [
        ("hide_operator_tags", shown),
        ("show_operator_tags", internal),
        ("remove_operator_tags", held.iter().collect()),
    ];
    let offer = |(name, tags): (&str, Vec<&Value>)| {
        field(name, Kind::Choices).among(tags.into_iter().map(|tag| (string(tag), string(tag))).collect())
    };
    lists.into_iter().filter(|(_, tags)| !tags.is_empty()).map(offer).collect()
}

/// Of a form with the [`tag_fields`].
pub fn changes(input: &Input) -> Value {
    let mut changes = input.changes.clone();
    let mut take = |name: &str| changes.as_object_mut().and_then(|changes| changes.remove(name));
    let expires_at = take("tags_expire_at");
    let shown = take("tags_are_shown");
    if expires_at.is_some() || shown.is_some() {
        let describe = |name| json!({"name": name, "expires_at": expires_at, "shown": shown});
        changes["add_operator_tags"] = items(&changes["add_operator_tags"]).iter().map(describe).collect();
    }
    changes
}

fn edits<'a>(page: &Page<'a>, id: MemberId, profile: &Value, schema: &Value) -> Html {
    let visit = page.visit;
    let core = [
        text("nickname"),
        choice("gender", "unknown male female undisclosed").required(),
        field("birthday", Kind::Date),
        text("country").hint(t("Two letters, like CN.", "两位字母，如 CN。")),
        members::region(visit, "province"),
        members::region(visit, "city"),
        text("signature").wide(),
        text("avatar_url").wide(),
    ];
    let forms = [
        Form::dialog("tags", t("Tags", "标签")).with(new_tag_fields()).with(held_tag_fields(profile)),
        Form::dialog("extra", t("More fields", "扩展资料")).of(profile).with(fields::inputs(schema)),
        Form::edit("edit", profile).with(core),
    ];
    Html::from_iter(forms.map(|form| {
        page.form(form.needs(Permission::EditMembers).with_reason().saving(), move |input| async move {
            visit
                .profiles
                .edit_as_operator(&visit.actor, id, input.version(), input.edit_of(changes(&input))?)
                .await
                .map(done)
        })
    }))
}

async fn contact<'a>(page: &Page<'a>, id: MemberId) -> Result<Html> {
    let visit = page.visit;
    // Each reading is audited.
    let account =
        if visit.is_unseen() { Value::Null } else { json!(visit.read_account(&visit.actor, id).await?) };
    let names = ["phone", "email", "legal_name", "legal_id"];
    let form =
        Form::edit("contact", &account).needs(Permission::EditAccounts).with(names.map(text)).with_reason();
    let form = form.about(t(
        "Replace a masked value whole. Whoever holds the phone can sign in as this member.",
        "如需修改，请完整替换打码的内容。持有该手机号的人可以登录此会员。",
    ));
    let edit = page.form(form, move |input| async move {
        if let Some(name) = names.into_iter().find(|name| string(&input.changes[name]).contains('*')) {
            return Err(Error::invalid(
                name,
                Invalid::new("masked", "must be typed in full, without the mask"),
            ));
        }
        visit.edit_account(&visit.actor, id, input.version(), input.edit()?).await.map(done)
    });
    Ok(panel(t("Contact details", "联系方式"), edit, Facts::of(&account).named(&names.join(" "))))
}

fn sanctions<'a>(page: &Page<'a>, id: MemberId, profile: &Value) -> Html {
    let visit = page.visit;
    let sign_out =
        Form::dialog("end-sessions", t("Sign out everywhere", "强制下线")).needs(Permission::EndSessions);
    let sign_out = sign_out.about(t(
        "They must sign in again once their current token expires.",
        "当前令牌过期后，该会员需要重新登录。",
    ));
    let (status, ban) = match profile["status"] == "disabled" {
        true => ("active", Form::dialog("enable", t("Enable", "解除禁用"))),
        false => {
            let about = t(
                "They can do nothing until they are enabled. Their posts stay.",
                "解除禁用前，该会员无法进行任何操作。已发布的帖子保留。",
            );
            ("disabled", Form::dialog("disable", t("Disable", "禁用")).about(about).destructive())
        }
    };
    let erase =
        Form::dialog("erase", t("Erase", "注销")).needs(Permission::EraseMembers).destructive().with_reason();
    let erase = erase.about(t(
        "This removes their personal data for good. It cannot be undone.",
        "将永久删除该会员的个人数据，无法恢复。",
    ));
    page.form(sign_out, move |_| async move { visit.end_sessions(&visit.actor, id).await.map(done) })
        + page.form(ban.needs(Permission::EditMembers).with_reason(), move |input| async move {
            visit
                .profiles
                .edit_as_operator(
                    &visit.actor,
                    id,
                    input.version(),
                    input.edit_of(json!({"status": status}))?,
                )
                .await
                .map(done)
        })
        + page.form(erase, move |input| async move {
            visit.erase_as_operator(&visit.actor, id, input.all()?).await.map(done)
        })
}

const KEPT_BY_ROLLBACK: [&str; 3] = ["status", "has_left", "has_phone"];

pub async fn history(visit: &Visit) -> Result<Page<'_>> {
    let (id, profile, name) = profile(visit).await?;
    let mut page = Page::titled(visit, t(format!("History of {name}"), format!("{name} 的修改历史")));
    page.button(link_button(&format!("{ROOT}/members/{id}"), t("Back to the member", "返回会员")));
    let records = json!(visit.profiles.history(visit.caller(), id, visit.paged(json!({}))?).await?);
    let table = audit::history(visit, &records).await?.buttons(|record, _| {
        let would_undo = entries(&record["before"]).any(|(name, _)| !KEPT_BY_ROLLBACK.contains(&&**name));
        let Some((form, version)) = audit::rollback(record, &profile).filter(|_| would_undo) else {
            return Html::default();
        };
        let form = form.about(t(
            "Undoes this change and all later ones, as a new version. The status and the phone stay as they are.",
            "撤销这次及之后的所有修改，并生成一个新版本。状态和手机号保持不变。",
        ));
        page.form(form.needs(Permission::EditMembers), move |input| async move {
            let wanted = request(json!({"version": version, "reason": input.values["reason"]}))?;
            visit.profiles.roll_back(&visit.actor, id, input.version(), wanted).await.map(done)
        })
    });
    page.add(table);
    Ok(page)
}
