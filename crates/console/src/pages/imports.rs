//! Uploading a file of members or shops.

use futures_util::stream;
use jishi_server::reply::Reply;
use jishi_transfer::import::Columns;
use jishi_transfer::import::template::{Names as ColumnNames, Template};
use jishi_transfer::import::upload::Subject;

use super::kit::*;

const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

fn how_far(import: &Value) -> Html {
    let (handled, rows) =
        (entries(&import["tally"]).map(|(_, count)| integer(count)).sum(), integer(&import["rows"]));
    progress(handled, rows) + format!("{} / {}", grouped(handled), grouped(rows)).into()
}

fn form<'a>(page: &Page<'a>, subject: Subject) -> Html {
    let (id, title, about) = match subject {
        Subject::Members => (
            "members",
            t("Import members", "导入会员"),
            t(
                "The first row names the columns, in English or Chinese. Only user_id is required. The template has them all.",
                "首行为列名，中英文均可。只有“会员ID”必填，其余各列见模板。",
            ),
        ),
        Subject::Shops => (
            "shops",
            t("Import shops", "导入店铺"),
            t(
                "The first row names the columns, in English or Chinese. Only name is required. The template has them all.",
                "首行为列名，中英文均可。只有“店名”必填，其余各列见模板。",
            ),
        ),
    };
    let (visit, most) = (page.visit, MAX_FILE_BYTES >> 20);
    let file = field("file", Kind::File).required().hint(t(
        format!("CSV, Excel or JSON Lines, up to {most} MB."),
        format!("CSV、Excel 或 JSON Lines，最大 {most} MB。"),
    ));
    let encoding = field("encoding", Kind::Choice)
        .among(["UTF-8", "GB18030", "Big5"].map(|name| (name.into(), name.into())).into());
    let encoding = encoding.hint(t(
        "Chinese Excel saves CSV as GBK: pick GB18030.",
        "中文版 Excel 保存的 CSV 为 GBK，请选 GB18030。",
    ));
    let mapping = field("mapping", Kind::Paragraph).labelled(t("Mapping", "映射规则")).hint(t(
        "Only for columns or values that are not understood: the text of a mapping file.",
        "仅在列名或取值无法识别时填写，内容与映射文件相同。",
    ));
    let template = link_button(&format!("{ROOT}/imports/{id}.xlsx"), t("Download the template", "下载模板"));
    let may_update = subject == Subject::Shops || visit.may(Permission::EditAccounts);
    let form = Form::dialog(id, title).about(Html::from(about) + " ".into() + template).with([
        file,
        encoding,
        text("sheet"),
        mapping,
        flag("dry_run").wide(),
    ]);
    page.form(
        form.with(may_update.then(|| flag("update").wide())).submitting(t("Upload", "上传")),
        move |input| async move {
            let options = input.all()?;
            Ok(made(
                "imports",
                json!({"id": visit.imports.start(&visit.actor, &visit.key, subject, input.file, options).await?}),
            ))
        },
    )
}

pub async fn list(visit: &Visit) -> Result<Page<'_>> {
    let mut page = Page::new(visit);
    page.button(form(&page, Subject::Members) + form(&page, Subject::Shops));
    let imports = json!(visit.imports.list(visit.caller(), visit.paged(json!({}))?).await?);
    let names = Names::of(visit, items(&imports["items"]), &["actor"]).await?;
    let table = Table::paged(
        visit,
        &imports,
        t(
            "Nothing was uploaded in the last day. Import a file to begin.",
            "最近一天没有导入记录。请上传文件开始导入。",
        ),
    );
    let table = table
        .linked("file_name", "imports")
        .column("subject", |import| word("page", &string(&import["subject"])).into());
    let table = table
        .columns("status")
        .column("progress", how_far)
        .column("refused", |import| display("", &import["tally"]["refused"]));
    let table =
        table.columns("dry_run").column("actor", |import| names.show(&import["actor"])).columns("created_at");
    page.add(live(
        "imports",
        items(&imports["items"]).iter().any(|import| import["status"] == "running"),
        table.into(),
    ));
    Ok(page)
}

pub async fn show(visit: &Visit) -> Result<Page<'_>> {
    let id = visit.id()?;
    let import = json!(visit.imports.read(visit.caller(), id).await?);
    let mut blocks = Html::default();
    if import["dry_run"] == true {
        blocks +=
            notice("", t("This was only a check. Nothing was stored.", "本次仅为检查，未写入任何数据。"));
    }
    if import["status"] == "stopped" {
        let advice =
            t("It was cut short. Upload the file again to go on. ", "导入已中断，重新上传该文件即可继续。");
        blocks += notice("bad", format!("{advice}{}", string(&import["error"])));
    }
    blocks += figures(
        ["created", "updated", "skipped", "refused"]
            .map(|name| (label(name), grouped(integer(&import["tally"][name])).into())),
    );
    blocks += plain_panel(
        label("progress"),
        Facts::of(&import).named("status").fact("rows", how_far(&import)).named("update created_at"),
    );
    blocks += items(&import["warnings"]).iter().map(|warning| notice("warn", string(warning))).collect();
    let refusals = Value::from_iter(
        items(&import["refusals"]).iter().map(|pair| json!({"line": pair[0], "detail": pair[1]})),
    );
    let download =
        link_button(&format!("{ROOT}/imports/{id}/refused.csv"), t("Download them all", "下载全部"));
    let is_theirs = import["actor"] == visit.caller().to_string() || visit.may(Permission::EditAccounts);
    let download = if is_theirs && integer(&import["parts"]) > 0 { download } else { Html::default() };
    let refusals = Table::new(&refusals, t("No row was refused.", "没有被拒绝的行。")).columns("line detail");
    blocks += panel(t("The first refused rows", "被拒绝的行（前若干条）"), download, refusals);
    let mut page = Page::titled(visit, string(&import["file_name"]));
    page.add(live("import", import["status"] == "running", blocks));
    Ok(page)
}

pub async fn members_template(visit: &Visit) -> Result<Page<'_>> {
    let columns = Columns::of_members().with_fields(&visit.profiles.rulebook().schema);
    download(visit, "members.xlsx", &Template::new(&columns, column_names()))
}

pub async fn shops_template(visit: &Visit) -> Result<Page<'_>> {
    download(visit, "shops.xlsx", &Template::new(&Columns::of_shops(), column_names()))
}

fn column_names() -> ColumnNames {
    t(ColumnNames::English, ColumnNames::Chinese)
}

fn download<'a>(visit: &'a Visit, name: &str, template: &Template) -> Result<Page<'a>> {
    let content = stream::iter([Ok(template.xlsx()?)]);
    Ok(Page::other(visit, Reply::attachment(name, XLSX, content)))
}

pub async fn refusals(visit: &Visit) -> Result<Page<'_>> {
    let content = visit.imports.refusals(visit.caller(), visit.id()?).await?;
    Ok(Page::other(visit, Reply::attachment("refused.csv", "text/csv; charset=utf-8", content)))
}
