//! One member: all that support staff are asked about, on one page.

use jishi_kernel::MemberId;
use jishi_profiles::schema::ProfileSchema;
use jishi_profiles::{Gender, MemberStatus, ProfileView};

use super::extension_fields::{self, ExtensionField};
use super::prelude::*;
use super::{member_tags, members, orders, points};

/// How many of the member's latest entries, orders and posts the page shows.
const PREVIEW_SIZE: &str = "5";
const CONTACT_INPUTS: [&str; 4] = ["phone", "email", "legal_name", "legal_id"];

show_as_label!(Gender);

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let id = context.path_id()?;
    let profile = members::read(context, id).await?;
    let schema = extension_fields::schema(context)?;
    let mut page = Page::titled(context, members::display_name(&profile));
    page.button(link_button(&format!("{ROOT}/members/{id}/history"), t("History", "修改历史")));
    if profile.status == Some(MemberStatus::Erased) {
        let details = Details::default()
            .row("id", id.to_string())
            .row("status", profile.status)
            .row("updated_at", profile.updated_at);
        page.add(plain_panel(t("Profile", "资料"), details));
        return Ok(page);
    }
    page.button(sign_out_button(&page, id) + disable_button(&page, &profile) + erase_button(&page, id));

    let edit_buttons = edit_buttons(&page, &profile, &schema);
    let main = panel(t("Profile", "资料"), edit_buttons, profile_details(&profile, &schema));
    let side = contact_panel(&page, id).await? + points_panel(&page, id).await?;
    page.add(columns([main, tag("div", "stack", side)]));
    page.add(ledger_panel(&page, id).await?);
    page.add(orders_panel(context, id).await?);
    page.add(posts_panel(context, id).await?);
    Ok(page)
}

fn profile_details(profile: &ProfileView, schema: &ProfileSchema) -> Details {
    let mut details = Details::default()
        .row("id", profile.id.to_string())
        .row("status", profile.status)
        .row("gender", profile.gender)
        .row("birthday", profile.birthday)
        .row("city_name", &profile.city_name)
        .row("signature", &profile.signature)
        .row_if_set("avatar_url", profile.avatar_url.as_ref());
    for field in ExtensionField::in_use(schema) {
        if let Some(value) = profile.extra.as_ref().and_then(|extra| extra.get(field.key)) {
            details = details.labelled_row(field.title(), show_json(field.key, value));
        }
    }
    details
        .row("operator_tags", member_tags::chips(profile))
        .row("completeness", profile.completeness.map(|percent| format!("{percent}%")))
        .row("created_at", profile.created_at)
}

fn edit_buttons(page: &Page, profile: &ProfileView, schema: &ProfileSchema) -> Html {
    let context = page.context;
    let id = profile.id;
    let core_inputs = [
        text("nickname"),
        choice("gender", Gender::VARIANTS).required(),
        field("birthday", Kind::Date),
        text("country").hint(t("Two letters, like CN.", "两位字母，如 CN。")),
        members::province_picker(context),
        members::city_picker(context),
        text("signature").wide(),
        text("avatar_url").wide(),
    ];
    let extension_inputs = extension_fields::grouped_inputs(schema, |field| field.input());
    let forms = [
        Form::dialog("tags", t("Tags", "标签")).with(member_tags::inputs_for(profile)),
        Form::dialog("extra", t("More fields", "扩展资料")).of(profile).with(extension_inputs),
        Form::edit("edit", profile).with(core_inputs),
    ];
    Html::from_iter(forms.map(|form| {
        page.form(form.needs(Permission::EditMembers).with_reason().saving(), move |input| async move {
            let edit = input.edit_with(member_tags::changes(&input))?;
            context.profiles.edit_as_operator(&context.actor, id, input.version(), edit).await.map(done)
        })
    }))
}

async fn contact_panel(page: &Page<'_>, id: MemberId) -> Result<Html> {
    let context = page.context;
    // Each read of an account is audited, so a page that will not be shown does not read it.
    let account =
        if context.is_handling_form() { None } else { Some(context.read_account(&context.actor, id).await?) };
    let form = Form::edit("contact", &account)
        .needs(Permission::EditAccounts)
        .about(t(
            "Replace a masked value whole. Whoever holds the phone can sign in as this member.",
            "如需修改，请完整替换打码的内容。持有该手机号的人可以登录此会员。",
        ))
        .with(CONTACT_INPUTS.map(text))
        .with_reason();
    let edit_button = page.form(form, move |input| async move {
        if let Some(name) =
            CONTACT_INPUTS.into_iter().find(|name| json_text(&input.changes[name]).contains('*'))
        {
            return Err(Error::invalid(name, errors::masked()));
        }
        context.edit_account(&context.actor, id, input.version(), input.edit()?).await.map(done)
    });
    let Some(account) = account else { return Ok(Html::default()) };
    let details = Details::default()
        .row("phone", &account.details.phone)
        .row("email", &account.details.email)
        .row("legal_name", &account.details.legal_name)
        .row("legal_id", &account.details.legal_id);
    Ok(panel(t("Contact details", "联系方式"), edit_button, details))
}

async fn points_panel(page: &Page<'_>, id: MemberId) -> Result<Html> {
    let summary = page.context.read_points(page.context.caller(), id).await?;
    let details = Details::default()
        .row("balance", summary.balance)
        .row("lifetime_earned", summary.lifetime_earned)
        .row("tier", &summary.tier.name)
        .row("streak_days", summary.streak_days);
    Ok(panel(t("Points", "积分"), points::adjust_button(page, id), details))
}

fn see_all(path: &str) -> Html {
    link(&format!("{ROOT}/{path}"), t("See all", "查看全部"))
}

async fn ledger_panel(page: &Page<'_>, id: MemberId) -> Result<Html> {
    let query = request(json!({"limit": PREVIEW_SIZE}))?;
    let entries = page.context.list_points_entries(page.context.caller(), id, query).await?;
    let table = points::table(page, id, Table::new(&entries.items, t("No points yet.", "暂无积分记录。")));
    Ok(panel(t("Ledger", "积分流水"), see_all(&format!("members/{id}/points")), table))
}

async fn orders_panel(context: &Context, id: MemberId) -> Result<Html> {
    let query = request(json!({"limit": PREVIEW_SIZE}))?;
    let latest = context.sales.list_orders_of(context.caller(), id, query).await?;
    let table = orders::table(Table::new(&latest.items, t("No orders yet.", "暂无订单。")), None);
    Ok(panel(word("page", "orders"), see_all(&format!("orders?member_id={id}")), table))
}

async fn posts_panel(context: &Context, id: MemberId) -> Result<Html> {
    let query = request(json!({"author_id": id, "limit": PREVIEW_SIZE}))?;
    let posts = context.posts.list_any(context.caller(), query).await?;
    let table = Table::new(&posts.items, t("No posts yet.", "暂无帖子。"))
        .column("title", |post| item_link("posts", post.id, &post.title))
        .column("like_count", |post| post.like_count)
        .column("comment_count", |post| post.comment_count)
        .column("created_at", |post| post.created_at);
    let comments = link(&format!("{ROOT}/comments?author_id={id}"), word("page", "comments"));
    Ok(panel(word("page", "posts"), comments + see_all(&format!("posts?author_id={id}")), table))
}

fn sign_out_button(page: &Page, id: MemberId) -> Html {
    let context = page.context;
    let form = Form::dialog("end-sessions", t("Sign out everywhere", "强制下线"))
        .needs(Permission::EndSessions)
        .about(t(
            "They must sign in again once their current token expires.",
            "当前令牌过期后，该会员需要重新登录。",
        ));
    page.confirmation(form, move || async move { context.end_sessions(&context.actor, id).await.map(done) })
}

/// For a member who is disabled, it enables them.
fn disable_button(page: &Page, profile: &ProfileView) -> Html {
    let context = page.context;
    let id = profile.id;
    let (form, new_status) = if profile.status == Some(MemberStatus::Disabled) {
        (Form::dialog("enable", t("Enable", "解除禁用")), MemberStatus::Active)
    } else {
        let about = t(
            "They can do nothing until they are enabled. Their posts stay.",
            "解除禁用前，该会员无法进行任何操作。已发布的帖子保留。",
        );
        (Form::dialog("disable", t("Disable", "禁用")).about(about).destructive(), MemberStatus::Disabled)
    };
    page.form(form.needs(Permission::EditMembers).with_reason(), move |input| async move {
        let edit = input.edit_with(json!({"status": new_status}))?;
        context.profiles.edit_as_operator(&context.actor, id, input.version(), edit).await.map(done)
    })
}

fn erase_button(page: &Page, id: MemberId) -> Html {
    let context = page.context;
    let form = Form::dialog("erase", t("Erase", "注销"))
        .needs(Permission::EraseMembers)
        .about(t(
            "This removes their personal data for good. It cannot be undone.",
            "将永久删除该会员的个人数据，无法恢复。",
        ))
        .destructive()
        .with_reason();
    page.form(form, move |input| async move {
        context.erase_as_operator(&context.actor, id, input.request()?).await.map(done)
    })
}
