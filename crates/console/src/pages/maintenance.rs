//! The switch that makes Jishi read-only.

use super::audit;
use super::prelude::*;

pub async fn show(context: &Context) -> Result<Page<'_>> {
    let mut page = Page::new(context);
    let switch = context.maintenance.read().switch;
    let is_on = switch.read_only;
    let form = match is_on {
        true => Form::dialog("off", t("End maintenance", "结束维护")).primary(),
        false => Form::dialog("on", t("Begin maintenance", "开始维护"))
            .about(t(
                "Every instance will refuse writes: no orders, points or posts. Reads go on.",
                "所有实例将拒绝写入：无法下单、变更积分或发帖。读取不受影响。",
            ))
            .with([text("message")
                .wide()
                .hint(t("Apps can show it to members.", "应用可以向会员展示这段文字。"))])
            .destructive(),
    };
    page.button(page.form(form.with_reason().even_in_maintenance(), move |input| async move {
        let edit = input.edit_with(json!({"read_only": !is_on, "message": input.values["message"]}))?;
        context.maintenance.edit(&context.actor, input.version(), edit).await.map(done)
    }));
    let state = if is_on {
        badge(Tone::Warn, t("Read-only", "只读"))
    } else {
        badge(Tone::Good, t("Open for writes", "正常读写"))
    };
    let details = Details::default().row("status", state).row_if_set("message", switch.message);
    page.add(plain_panel(t("Now", "当前状态"), details));
    let records = audit::records_of(context, "maintenance").await?;
    page.add(plain_panel(t("History", "修改历史"), audit::history_table(context, &records).await?));
    Ok(page)
}
