//! A row that is not a record never becomes one.

use rust_xlsxwriter::{Format, Formula, Workbook};
use serde_json::json;

use super::{assert_refused, import_file, members, shops};
use crate::harness::{World, each};

const SHOPS: &str = "name,address,average_price_cents\n姚记,鼓楼,2300\n全聚德,前门,2700\n";

async fn totals_and_notes_are_named_and_become_no_shop(world: &World) {
    for (row, what) in [
        ("合计,,5000", "a row of totals"),
        ("合　计：,共 2 家,\"5,000\"", "a row of totals"),
        ("总计,全部门店,5000", "a row of totals"),
        ("东城区 汇总,,5000", "a row of totals"),
        ("Grand Total,-,5000", "a row of totals"),
        ("平均,,2500", "a row of totals"),
        ("共 2 家,,", "a row of totals"),
        ("合计（人民币）,,5000", "a row of totals"),
        ("小计（朝阳区）,,5000", "a row of totals"),
        ("【總計】,,5000", "a row of totals"),
        ("合计金额,,5000", "a row of totals"),
        ("平均消费,,2500", "a row of totals"),
        ("朝阳区平均,,2500", "a row of totals"),
        ("门店总数,,2", "a row of totals"),
        ("Total (2 shops),,5000", "a row of totals"),
        ("Average price,2 shops,2500", "a row of totals"),
        ("经办人：张三,复核人：李四,", "a note"),
        ("采购：张三,验收：李四,2026-12-01", "a note"),
        ("采购：,张三,验收：", "a note"),
        ("Checked by: Li,Approved by: Wang,", "a note"),
        ("价格有变，另行通知,,", "a note"),
        ("注：价格以门店为准,,", "a note"),
        ("备注,价格以门店为准,", "a note"),
        ("制表人：张三,审核人：李四,", "a note"),
        ("以上信息仅供参考,,", "a note"),
        ("价格以门店为准,,", "a note"),
        ("运营部 2026年12月1日,,", "a note"),
        ("All prices include tax.,,", "a note"),
        ("* Prices may change,,", "a note"),
        ("Source: head office", "a note"),
        ("name,address,average_price_cents", "the header again"),
        ("店名,地址,人均（分）", "the header again"),
    ] {
        let outcome = import_file(world, "shops", "a.csv", format!("{SHOPS}{row}\n"), &[]).await;
        assert_refused(&outcome, &[&format!("line 4: is not a record, but {what}")]);
    }
    let outcome = import_file(world, "shops", "b.csv", format!("{SHOPS},,\n运营部,,\n"), &[]).await;
    assert_refused(&outcome, &["line 5: is not a record, but a lone cell below the table"]);
    assert_refused(&world.run(&["import", "shops", "b.refused.csv"]).await, &["line 2: is not a record"]);
    assert_eq!(shops(world, "name").await, ["姚记", "全聚德"]);

    let overruled = world.read("b.refused.csv").replace("is not a record", "");
    assert_eq!(import_file(world, "shops", "c.csv", overruled, &[]).await.code, 0);
    assert_eq!(shops(world, "name").await.len(), 3);
}

async fn a_shop_whose_name_only_resembles_them_is_a_shop(world: &World) {
    let rows = "合计餐厅,,900\nTotal,长安街1号,\n共享厨房,,\n注意力咖啡,,1800\nSource,三里屯,\n7-11,,\n";
    let outcome = import_file(world, "shops", "a.csv", format!("{SHOPS}{rows}"), &[]).await;
    assert_eq!(outcome.stdout, "8 created, 0 updated, 0 skipped, 0 refused\n", "{outcome:?}");
    assert_eq!(outcome.stderr, "warning: a row with only a name is read as a shop: see line 6, 9\n");
}

async fn a_number_in_a_column_that_is_not_used_hides_no_totals_or_note(world: &World) {
    let file = "序号,店名,地址,分类,人均\n1,总统烤鸭店,,,90\n2,小计,朝阳区,,90\n3,Total Fitness,国贸,健身,20\n\
        4,Re: Coffee,三里屯,咖啡,\n5,平均,,,55\n6,注：不含酒水,,,\n7,采购：张三,验收：李四,,\n";
    let outcome = import_file(world, "shops", "a.csv", file, &[]).await;
    let causes = [
        "line 3: is not a record, but a row of totals: \"小计\"",
        "line 6: is not a record, but a row of totals: \"平均\"",
        "line 7: is not a record, but a note",
        "line 8: is not a record, but a note",
    ];
    assert_refused(&outcome, &causes);
    assert_eq!(shops(world, "name").await, ["总统烤鸭店", "Total Fitness", "Re: Coffee"]);
}

async fn a_last_row_of_only_a_name_and_figures_gets_a_warning(world: &World) {
    let warning =
        "a last row with only a name and figures, which may be totals, is read as a shop: see line 4";
    for (file, is_warned) in [
        (format!("{SHOPS}全北京,,5000\n"), true),
        (format!("{SHOPS}全北京,,5000\n便宜坊,崇文门,900\n"), false),
        (format!("{SHOPS}合计,,5000\n"), false),
        (format!("{SHOPS}全北京,,5000\n经办人：张三,复核人：李四,\n"), true),
        ("店名,人均\n姚记,23\n全聚德,27\n便宜坊,9\n".into(), false),
    ] {
        let outcome = import_file(world, "shops", "a.csv", file, &["--dry-run"]).await;
        assert_eq!(outcome.stderr.contains(warning), is_warned, "{outcome:?}");
    }
}

async fn in_a_list_of_names_punctuation_makes_no_note(world: &World) {
    let file = "店名\n姚记\n你好，李焕英\nRe: Coffee\nThe Daily Bread Co.\n注：排名不分先后\n合计 4 家\n";
    let outcome = import_file(world, "shops", "a.csv", file, &[]).await;
    assert_refused(
        &outcome,
        &["line 6: is not a record, but a note", "line 7: is not a record, but a row of totals"],
    );
    assert!(outcome.stderr.contains("may be a note is read as a shop: see line 3, 4, 5\n"), "{outcome:?}");
    assert_eq!(shops(world, "name").await, ["姚记", "你好，李焕英", "Re: Coffee", "The Daily Bread Co."]);
}

async fn a_formula_over_its_own_column_marks_totals_unless_it_numbers_the_rows(world: &World) {
    for (column, formula, is_totals) in [
        (1, "\"共\"&COUNTA(B2:B3)&\"家\"", true),
        (1, "A1&COUNTA(B$2:B3)", true),
        (2, "ROUND(AVERAGE(C2:C3),0)", true),
        (2, "IFERROR(MAX(Sheet1!$C$2:$C$3),0)", true),
        (2, "SUM(C$2:C3)/2", true),
        (2, "INDEX(Prices!C2:C3,1)", false),
        (2, "LEN(\"C2:C3\")", false),
        (2, "ROWS(C$2:C4)", false),
        (2, "COUNT(A2:A3)", false),
    ] {
        let mut book = Workbook::new();
        let sheet = book.add_worksheet().write_row(0, 0, ["序号", "店名", "人均"]).unwrap();
        for row in 1..=3 {
            let next_number = Formula::new(format!("MAX(A$1:A{row})+1")).set_result(row.to_string());
            sheet
                .write(row, 0, next_number)
                .unwrap()
                .write_row(row, 1, [&format!("小馆{row}"), "20"])
                .unwrap();
        }
        sheet.write(3, column, Formula::new(formula).set_result("25")).unwrap();
        let outcome =
            import_file(world, "shops", "a.xlsx", book.save_to_buffer().unwrap(), &["--dry-run"]).await;
        let refusal = is_totals.then_some("line 4: is not a record, but a row of totals, with a formula");
        assert_refused(&outcome, refusal.as_slice());
    }
}

async fn totals_that_have_a_number_for_an_id_become_no_member(world: &World) {
    let file = "序号,会员编号,昵称,积分\n1,7,阿木,5\n小计,8,,5\n2,8,Total,6\n合计,2,,11\n";
    let outcome = import_file(world, "members", "a.csv", file, &[]).await;
    assert_refused(&outcome, &["line 3: is not a record", "line 5: is not a record"]);

    let mut book = Workbook::new();
    let sheet = book.add_worksheet().write_row(0, 0, ["user_id", "points"]).unwrap();
    sheet.write_row_matrix(1, 0, [[7, 5], [8, 6]]).unwrap().set_row_hidden(2).unwrap();
    sheet.write(3, 0, Formula::new("SUM(A2:A3)").set_result("15")).unwrap();
    sheet.write(3, 1, Formula::new("SUM(B2:B3)").set_result("11")).unwrap();
    sheet.merge_range(4, 0, 4, 1, "2026", &Format::new()).unwrap();
    let outcome = import_file(world, "members", "a.xlsx", book.save_to_buffer().unwrap(), &[]).await;
    assert_refused(
        &outcome,
        &["line 4: is not a record, but a row of totals", "line 5: is not a record, but a note"],
    );
    assert!(outcome.stderr.contains("hidden or filtered out are read too: 1, from line 3"), "{outcome:?}");
    assert_eq!(each(&members(world).await, "user_id"), json!(["7", "8"]));
}

async fn a_row_whose_cells_have_shifted_is_refused(world: &World) {
    let header = "user_id,nickname,points,job_title";
    let shifted = "line 2: has 5 cells, but the header has 4";
    for (file, refusals) in [
        (format!("{header}\n1,阿木,14,600,\n"), &[shifted][..]),
        (format!("{header}\n1,阿木,14,600,\n2,李,5,厨师\n"), &[shifted]),
        (format!("{header}\n1,阿木,14,600,\n3,王,1,200,\n"), &[shifted, "line 3: has 5 cells"]),
        // A spreadsheet that saves such a file makes every row as wide as the widest.
        (format!("{header},\n1,阿木,14,600,厨师\n2,李,5,厨师,\n"), &[shifted]),
        (format!("{header}\n1,阿木,14,600,,\n2,李,5,厨师,\n4,赵,6,,\n"), &["line 2: has 6 cells"]),
    ] {
        assert_refused(&import_file(world, "members", "a.csv", file, &[]).await, refusals);
    }
    assert_refused(&world.run(&["import", "members", "a.refused.csv"]).await, &["line 2: has 7 cells"]);

    let mut book = Workbook::new();
    let sheet = book.add_worksheet().write_row(0, 0, header.split(',')).unwrap();
    sheet.write_row(1, 0, ["1", "阿木", "14", "600", "厨师"]).unwrap().write_row(2, 0, ["2", "李"]).unwrap();
    assert_refused(
        &import_file(world, "members", "a.xlsx", book.save_to_buffer().unwrap(), &[]).await,
        &[shifted],
    );
    assert_eq!(each(&members(world).await, "user_id"), json!(["2", "4"]));
}

async fn a_repeated_record_is_named_even_if_its_first_row_was_refused(world: &World) {
    let file = "user_id,gender\n1,其他\n2,#N/A\n1,男\n2,女\n";
    let causes = [
        "line 2: gender",
        "line 3: gender",
        "line 4: user_id: 1 is also on an earlier line (2)",
        "line 5: user_id: 2 is also on an earlier line (3)",
    ];
    assert_refused(&import_file(world, "members", "a.csv", file, &[]).await, &causes);
    let outcome = import_file(world, "regions", "a.csv", "code,name\n420000,\n420000,湖北\n", &[]).await;
    assert_refused(&outcome, &["line 2: name", "line 3: code: is also on an earlier line"]);
    let outcome = import_file(world, "shops", "a.csv", "店名,人均\n姚记,便宜\n姚记,23\n", &[]).await;
    assert_refused(
        &outcome,
        &["line 2: average_price_yuan", "line 3: this shop is also on an earlier line (2)"],
    );
}

stacks! {
    sqlite: totals_and_notes_are_named_and_become_no_shop, a_shop_whose_name_only_resembles_them_is_a_shop,
        totals_that_have_a_number_for_an_id_become_no_member, a_row_whose_cells_have_shifted_is_refused,
        a_repeated_record_is_named_even_if_its_first_row_was_refused,
        a_number_in_a_column_that_is_not_used_hides_no_totals_or_note, in_a_list_of_names_punctuation_makes_no_note,
        a_last_row_of_only_a_name_and_figures_gets_a_warning,
        a_formula_over_its_own_column_marks_totals_unless_it_numbers_the_rows;
}
