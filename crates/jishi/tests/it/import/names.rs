//! Chinese files need no mapping, and any other can have one.

use serde_json::json;

use super::{assert_refused, import_file, members, shops};
use crate::harness::{World, each};

async fn chinese_headers_and_labels_name_the_fields_and_choices_of_members(world: &World) {
    let file = "会员编号,*会员昵称,联系电话（必填）,姓名,身份证号,职业,学历,情感状态,省份,城市\n\
        1,阿木,13877770001,林木,11010519491231002X,厨师,本科,已婚,北京市,市辖区\n\
        2,李,,,,,Master,,,上海城区\n\
        3,王,,,,,研究生,,,\n\
        4,赵,,,,,,,河南省,市辖区\n";
    let outcome = import_file(world, "members", "a.csv", file, &[]).await;
    assert_refused(&outcome, &["line 4: extra.education: must be one of", "line 5: city"]);
    assert!(!outcome.stderr.contains("warning"), "{outcome:?}");
    let stored = members(world).await;
    let fields = ["nickname", "phone", "legal_name", "legal_id", "job_title", "relationship"];
    assert_eq!(
        json!(fields.map(|field| &stored[0][field])),
        json!(["阿木", "+8613877770001", "林木", "11010519491231002X", "厨师", "married"])
    );
    assert_eq!(each(&stored, "education"), json!(["bachelor", "master"]));
    assert_eq!(each(&stored, "city"), json!(["110000", "310000"]));
}

async fn other_usual_headers_are_known_also_in_traditional_forms(world: &World) {
    for file in [
        "会员卡号,客户昵称,婚姻状况,兴趣爱好,最高学历\n1,阿木,未婚,茶、跑步,硕士\n",
        "會員編號,暱稱,婚姻狀況,興趣愛好,學歷\n2,阿木,單身,茶、跑步,碩士\n",
    ] {
        let outcome = import_file(world, "members", "a.csv", file, &[]).await;
        assert_eq!((outcome.code, &*outcome.stderr), (0, ""), "{file}");
        let member = members(world).await.pop().unwrap();
        assert_eq!(
            json!(["nickname", "relationship", "interest_tags", "education"].map(|field| &member[field])),
            json!(["阿木", "single", ["茶", "跑步"], "master"])
        );
    }
    let outcome = import_file(world, "members", "a.csv", "会员卡号,会员ID\n8801,3\n", &[]).await;
    assert_eq!(outcome.stderr, "warning: column 1, \"会员卡号\", is not used\n");

    for file in [
        "餐厅名称,餐厅地址,人均消费(元/人)\n姚记,鼓楼,23\n",
        "门店名,详细地址,人均（元）\n全聚德,前门,23\n",
        "店鋪名稱,商鋪地址（必填）,人均消費（人民幣）\n便宜坊,崇文门,23\n",
    ] {
        let outcome = import_file(world, "shops", "a.csv", file, &[]).await;
        assert_eq!((outcome.code, &*outcome.stderr), (0, ""), "{file}");
    }
    assert_eq!(shops(world, "address").await, ["鼓楼", "前门", "崇文门"]);
    assert_eq!(shops(world, "average_price_cents").await, ["2300"; 3]);
}

async fn of_two_headers_for_one_column_the_more_exact_is_read(world: &World) {
    let file = "用户ID,联系电话,手机号,status\n1,010-66668888,13877770001,active\n";
    let outcome = import_file(world, "members", "a.csv", file, &[]).await;
    assert_eq!(
        outcome.stderr,
        "warning: column 2, \"联系电话\", is not used\nwarning: column 4, \"status\", is not used\n"
    );
    assert_eq!(members(world).await[0]["phone"], "+8613877770001");
}

async fn shops_and_regions_have_chinese_headers_and_take_a_mapping(world: &World) {
    let file = "门店,全部\n店名,地址,分类,人均消费,营业时间\n姚记,鼓楼,小吃,￥19.9,9:30-21:00\n全聚德,前门,烤鸭,197元/人,\n";
    let outcome = import_file(world, "shops", "a.csv", file, &[]).await;
    assert_eq!(
        (outcome.code, &*outcome.stderr),
        (0, "warning: line 1 is above the header, and is not read\n")
    );

    world.file("m.toml", "empty = ['无']\n[columns]\n'招牌' = 'name'\n[values.category]\n1 = '咖啡'");
    let outcome =
        import_file(world, "shops", "a.csv", "招牌,分类,人均\n瑞幸,1,无\n", &["--mapping", "m.toml"]).await;
    assert_eq!((outcome.code, &*outcome.stderr), (0, ""));
    assert_eq!(shops(world, "category").await, ["小吃", "烤鸭", "咖啡"]);
    assert_eq!(shops(world, "average_price_cents").await, ["1990", "19700", ""]);

    world.file("m.toml", "[columns]\nmc = 'name'");
    let outcome =
        import_file(world, "regions", "a.csv", "行政区划代码,mc\n420000,湖北省\n", &["--mapping", "m.toml"])
            .await;
    assert!(outcome.stdout.starts_with("0 created, 0 updated, 1 skipped, 0 refused"), "{outcome:?}");
}

async fn every_column_of_a_template_is_read_including_the_operators_own(world: &World) {
    let fields = json!({
        "shoe_size": {"type": "number", "label_zh": "鞋码"},
        "second_job": {"type": "text", "label_zh": "职业"},
    });
    let jishi = world.start().await;
    jishi.edit_schema(json!({"fields": fields})).await.is(200);
    for subject in ["members", "shops"] {
        for (extension, flags) in [("xlsx", &[][..]), ("csv", &["--english"])] {
            let name = format!("{subject}.{extension}");
            let command = [&["import", "template", subject, &name], flags].concat();
            assert_eq!(world.run(&command).await.code, 0);
            let outcome = world.run(&["import", subject, &name]).await;
            assert_eq!((outcome.code, &*outcome.stderr), (0, ""), "{name}");
            assert_eq!(world.run(&command).await.code, 2, "a file that exists is kept");
        }
    }
    let template = world.run(&["import", "template", "members"]).await.stdout;
    let cell = |name| match name {
        "\u{FEFF}会员ID" => "1",
        "鞋码" => "42",
        "job_title" => "厨师",
        _ => "",
    };
    let row = Vec::from_iter(template.trim_end().split(',').map(cell)).join(",");
    assert_refused(&import_file(world, "members", "a.csv", format!("{template}{row}"), &[]).await, &[]);
    let member = members(world).await.remove(0);
    assert_eq!(json!([member["shoe_size"], member["job_title"]]), json!([42, "厨师"]));
}

stacks! {
    both: every_column_of_a_template_is_read_including_the_operators_own;
    sqlite: chinese_headers_and_labels_name_the_fields_and_choices_of_members,
        other_usual_headers_are_known_also_in_traditional_forms,
        of_two_headers_for_one_column_the_more_exact_is_read, shops_and_regions_have_chinese_headers_and_take_a_mapping;
}
