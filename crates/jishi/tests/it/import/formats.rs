//! Formats that change what a cell says.

use serde_json::json;

use super::cells::{A_DAY, format, workbook};
use super::{assert_refused, import_file, members, shops};
use crate::harness::{World, each};

async fn a_number_that_its_format_changes_is_read_as_shown_or_refused(world: &World) {
    let cases = [
        (5.0, "0\"万\""),
        (1.5, "0.0\"k\""),
        (5.0, "General\"万\""),
        (5.0, "[DBNum1]0\"万\""),
        (7.0, "\"2026\"0000"),
        (7.0, "\"2026\"General"),
        (12.0, "0\"00\""),
        (14_600.0, "0.0,\"千\""),
        (7.0, "\"No.\"0000"),
        (1200.0, "#,##0\"分\""),
        (0.0, "0;-0;\"-\""),
    ];
    let book = workbook(&["user_id", "points"], |sheet| {
        for (row, (value, code)) in (1..).zip(cases) {
            sheet.write_with_format(row, 0, row, &format("\"2026\"0000")).unwrap();
            sheet.write_with_format(row, 1, value, &format(code)).unwrap();
        }
    });
    let causes = [
        "line 2: points: \"5万\" is not a whole number",
        "line 3: points: \"1.5k\" is not",
        "line 4: points: \"5万\" is not",
        "line 5: points: the format",
    ];
    assert_refused(&import_file(world, "members", "a.xlsx", book, &[]).await, &causes);
    let stored = members(world).await;
    assert_eq!(stored[0]["user_id"], "20260005");
    assert_eq!(each(&stored, "points"), json!([20_260_007, 20_267, 1200, 14_600, 7, 1200, 0]));
}

async fn a_text_has_what_its_format_adds(world: &World) {
    let cases = [
        ("\"北京市\"@", "北京市东城区"),
        ("@\"店\"", "东城区店"),
        ("0;-0;0;\"北京市\"@", "北京市东城区"),
        ("yyyy/m/d;\"北京市\"@", "北京市东城区"),
        ("_ * #,##0_ ;_ * -#,##0_ ;_ * \"-\"_ ;_ @_ ", "东城区"),
        ("General\"号\"", "东城区"),
        ("0\"号\"", "东城区"),
    ];
    let book = workbook(&["name", "address"], |sheet| {
        for (row, (code, _)) in (1..).zip(cases) {
            sheet.write(row, 0, format!("店{row}")).unwrap();
            sheet.write_with_format(row, 1, "东城区", &format(code)).unwrap();
        }
        sheet.write(8, 0, "店8").unwrap().write_with_format(8, 1, 12, &format("\"长安街\"@\"号\"")).unwrap();
    });
    assert_refused(&import_file(world, "shops", "a.xlsx", book, &[]).await, &[]);
    let stored = shops(world, "address").await;
    assert_eq!(stored[..7], cases.map(|(_, shown)| shown));
    assert_eq!(stored[7], "长安街12号");
}

async fn weekdays_and_halves_of_the_day_are_in_the_formats_language(world: &World) {
    let cases = [
        ("[$-804]dddd", "星期二"),
        ("[$-zh-CN]ddd", "周二"),
        ("[$-404]ddd", "週二"),
        ("[$-804]mmmm", "一月"),
        ("[$-804]AM/PM h:mm;@", "下午 9:00"),
        ("[$-409]dddd h:mm AM/PM", "Tuesday 9:00 PM"),
        ("[$-407]h:mm", "21:00"),
    ];
    let codes = cases.iter().map(|(code, _)| *code).chain(["[$-407]dddd", "[$-130000]yyyy/m/d"]);
    let book = workbook(&["name", "opening_hours"], |sheet| {
        for (row, code) in (1..).zip(codes) {
            sheet.write(row, 0, format!("店{row}")).unwrap();
            sheet.write_with_format(row, 1, A_DAY + 0.875, &format(code)).unwrap();
        }
    });
    let outcome = import_file(world, "shops", "a.xlsx", book, &[]).await;
    assert_refused(&outcome, &["line 9: opening_hours: the format", "line 10: opening_hours: the format"]);
    assert_eq!(shops(world, "opening_hours").await, cases.map(|(_, shown)| shown));
}

stacks! {
    sqlite: a_number_that_its_format_changes_is_read_as_shown_or_refused, a_text_has_what_its_format_adds,
        weekdays_and_halves_of_the_day_are_in_the_formats_language;
}
