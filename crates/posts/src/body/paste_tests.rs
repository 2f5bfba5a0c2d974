//! Markup in the forms that editors and pasted documents really use, and what is stored for it.

use jishi_words::Filter;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::clean::CleanBody;

fn clean(html: &str) -> Result<String, &'static str> {
    CleanBody::new(html, &Filter::default()).map(|body| body.html).map_err(|invalid| invalid.code)
}

/// A stored body is sent back with every edit, so it must also stay as it is.
#[track_caller]
fn assert_stored(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (html, expected) in cases {
        for source in [html, expected] {
            let stored = clean(source);
            if stored.as_deref() != Ok(*expected) {
                wrong.push(format!("{source}\n  gave {stored:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_wechat_article_keeps_its_text_and_pictures() {
    let picture = r#"<img src="https://mmbiz.qpic.cn/a/640" referrerpolicy="no-referrer">"#;
    assert_stored(&[
        (r#"<img class="rich_pages wxw-img" data-src="https://mmbiz.qpic.cn/a/640" data-w="1080">"#, picture),
        (r#"<img data-src="https://mmbiz.qpic.cn/a/640" src="data:image/svg+xml,%3Csvg/%3E">"#, picture),
        (
            r#"<svg viewBox="0 0 9 9" style="background-image:url(&quot;https://mmbiz.qpic.cn/a/640&quot;)"></svg>"#,
            picture,
        ),
        (
            r#"<div id="js_content" style="visibility: hidden; opacity: 0; "><p><span leaf="">正文</span></p></div>"#,
            "<div><p><span>正文</span></p></div>",
        ),
        (r#"<p style="display: none;"><mp-style-type data-value="3"></mp-style-type></p>"#, ""),
        (
            r#"<section style="font-size:0"><img src="/a.png"><p style="font-size:15px">图注</p></section>"#,
            r#"<section><img src="/a.png"><p>图注</p></section>"#,
        ),
        ("<svg><foreignObject><p>正文</p></foreignObject></svg>", "<div><p>正文</p></div>"),
        (r#"<svg width="16"><path d="M0 0"/></svg>标题"#, "标题"),
        (r#"<mp-common-profile data-nickname="北京美食"></mp-common-profile>"#, "北京美食"),
    ]);
}

#[test]
fn a_picture_stays_in_any_layout_and_however_late_it_loads() {
    for layout in [
        "height:0;overflow:hidden;padding:0 0 56%",
        "height:0;overflow:hidden;padding:56% 0 0",
        "height:0;overflow:hidden;padding:0 0 calc(100% * 9 / 16)",
        "height:0;overflow:hidden;padding-top:56%;padding-bottom:0",
        "width:0;overflow:hidden;flex:1",
        "margin-left:-200%",
        "left:-300vw",
        "transform:scale(0.5) translate(0,0);clip:rect(0,auto,auto,0)",
    ] {
        assert_stored(&[(
            &format!("<p style='{layout}'><img src=/a.png></p>"),
            r#"<p><img src="/a.png"></p>"#,
        )]);
    }
    let picture = r#"<img src="/a.png">"#;
    assert_stored(&[
        ("<img data-src=/a.png style='opacity:0'>", picture),
        ("<img src=/a.png loading=lazy style='opacity:0;visibility:hidden'>", picture),
        ("<img src=https://a.cn/loading.gif data-original=/a.png>", picture),
        ("<img src=blank.gif data-srcset='/a.png 1x, /b.png 2x'>", picture),
        ("<img src=/v1/media/12 data-src=https://old.cn/a>", r#"<img src="/v1/media/12">"#),
        ("<img src=/a.png style='opacity:0'>", ""),
    ]);
}

#[test]
fn an_icon_goes_and_a_formula_leaves_its_source() {
    assert_stored(&[
        ("<svg viewBox='0 0 48 48' width=100% aria-label=插图><path d='M0 0'/></svg>题", "题"),
        (
            "<p style='width:20px'><b><svg viewBox='0 0 1024 1024'><path d='M0 0'/></svg></b></p>",
            "<p><b></b></p>",
        ),
        ("<svg width=9ex height=2ex aria-label='e=mc^2'><path d='M0 0'/></svg>", "e=mc^2"),
        ("<p data-formula='a+b'><svg><g data-mml-node=math><path d='M0 0'/></g></svg></p>", "<p>a+b</p>"),
        ("<svg height=9ex><title>a/b</title><path d='M0 0'/></svg>", "a/b"),
        (r#"<span data-w-e-type="formula" data-w-e-is-void data-value="a^2"></span>"#, "a^2"),
    ]);
}

#[test]
fn raised_text_lines_of_code_and_checklists_keep_their_meaning() {
    assert_stored(&[
        ("10<span style='vertical-align:super'>2</span>", "10<span><sup>2</sup></span>"),
        ("H<b style='vertical-align: sub'>2</b>O", "H<b><sub>2</sub></b>O"),
        ("<sup style='vertical-align:super'>2</sup>", "<sup>2</sup>"),
        (
            "<ul class='code-snippet__line-index'><li></ul><pre><code>a</code><code><br></code><code>b</code></pre>",
            "<pre><code>a</code><br><code><br></code><code>b</code></pre>",
        ),
        ("<p><code>a</code><code>b</code></p>", "<p><code>a</code><code>b</code></p>"),
        ("<p style='white-space: pre'>a\n  b</p>", "<p style=\"white-space:pre\">a\n  b</p>"),
        ("<p style='white-space-collapse:preserve'>a</p>", r#"<p style="white-space:pre-wrap">a</p>"#),
        ("<p style='white-space:normal'>a</p>", "<p>a</p>"),
        (
            "<ul data-checked=true><li>买</ul><ul data-checked=false><li>洗</ul>",
            concat!(
                r#"<ul data-checked="true" style="list-style-type:&quot;☑ &quot;"><li>买</li></ul>"#,
                r#"<ul data-checked="false" style="list-style-type:&quot;☐ &quot;"><li>洗</li></ul>"#,
            ),
        ),
    ]);
}

#[test]
fn text_that_stood_out_by_more_than_its_colour_stays() {
    for html in [
        "<div style='background:#fff;color:#fff'><p style='background-image:url(/a.png)'>字</p></div>",
        "<div style='background:#fff url(/a.png)'><p style='color:#fff'>字</p></div>",
        "<div style='background:#fff'><img src=/a.png><p style='margin:-40px 0 0;color:#fff'>字</p></div>",
        "<div style='background:#fff'><img src=/a.png><p style='position:absolute;color:#fff'>字</p></div>",
        "<div style='background:#fff'><p style='background-color:var(--red);color:#fff'>字</p></div>",
        "<div style='background:#fff;color:#fff'><a href=/>字</a></div>",
        "<p style='color:transparent;-webkit-text-stroke:1px #c00'>字</p>",
        "<p style='text-shadow:0 0 2px #000'><b style='color:transparent'>字</b></p>",
        "<p style='background:#fff;color:#fff;text-shadow:1px 1px red'>字</p>",
    ] {
        let stored = clean(html).unwrap();
        assert!(stored.contains('字') && !stored.contains("transparent"), "{html} gave {stored}");
        assert_eq!(clean(&stored), Ok(stored));
    }
}

#[test]
fn word_and_wps_keep_alignment_indents_and_bullets() {
    assert_stored(&[
        ("<p class=MsoNormal align=center>题<o:p></o:p></p>", r#"<p style="text-align:center">题</p>"#),
        (
            "<p style=\"text-indent:21.0000pt;mso-char-indent-count:2.0000;\nmargin:0cm 0cm 0cm 36pt\">段</p>",
            r#"<p style="margin-left:36pt;text-indent:21.0pt">段</p>"#,
        ),
        (
            "<style><!-- /* Styles */ @font-face{font-family:宋体} p.MsoTitle, li.MsoTitle {text-align:center}
             p.19{text-indent:2em} --></style><p class=MsoTitle>题</p><p class=19>段</p>",
            r#"<p style="text-align:center">题</p><p style="text-indent:2em">段</p>"#,
        ),
        (
            "<p style='margin-left:21pt;text-indent:-21pt;mso-list:l0 level1 lfo1'><![if !supportLists]>\
             <span style='font-family:Wingdings'>l</span><![endif]>项</p>",
            r#"<p style="margin-left:21pt;text-indent:-21pt"><span>●</span>项</p>"#,
        ),
        ("<p>\u{F06C} 一</p><p>\u{F0B7}二</p>", "<p>● 一</p><p>•二</p>"),
        ("<b style='font-family:Symbol'>\u{F0B7}\u{F06C}\u{F057}</b>", "<b>•λΩ</b>"),
        ("<span style='background:yellow;mso-highlight:yellow;color:windowtext'>重</span>", r#"<span style="background-color:yellow">重</span>"#),
        ("<P STYLE='TEXT-ALIGN: right'><FONT color=#ff0000>红</FONT></P>", r#"<p style="text-align:right"><font style="color:#ff0000">红</font></p>"#),
        ("<!--[if gte vml 1]><v:imagedata src='file:///a'/><![endif]--><img src='/a.png'>", r#"<img src="/a.png">"#),
    ]);
}

#[test]
fn quill_and_wangeditor_keep_their_formats() {
    assert_stored(&[
        (
            r#"<p class="ql-align-center ql-indent-1">中</p>"#,
            r#"<p style="text-align:center;padding-left:3em">中</p>"#,
        ),
        (
            r#"<ol><li data-list="bullet" class="ql-indent-2"><span class="ql-ui"></span>项</li></ol>"#,
            r#"<ol><li data-list="bullet" style="margin-left:6em;list-style-type:disc">项</li></ol>"#,
        ),
        (
            r#"<div class="ql-code-block-container"><div class="ql-code-block">  x</div></div>"#,
            "<pre><div>  x</div></pre>",
        ),
        (r#"<span class="ql-formula" data-value="e=mc^2"><span class="katex">emc2</span></span>"#, "e=mc^2"),
        (
            r#"<div data-w-e-type="todo"><input type="checkbox" disabled checked>买菜</div>"#,
            "<div>☑ 买菜</div>",
        ),
        (
            r#"<img src="/a.png" data-href="" style="width: 30%;"/>"#,
            r#"<img src="/a.png" style="width:30%;max-width:100%;height:auto">"#,
        ),
        (
            r#"<video controls><source src="https://a.cn/v.mp4" type="video/mp4"/></video>"#,
            r#"<a href="https://a.cn/v.mp4" rel="nofollow ugc noopener noreferrer">https://a.cn/v.mp4</a>"#,
        ),
    ]);
}

#[test]
fn text_can_be_read_on_its_background() {
    let white_on_red = r#"<p style="background-color:#c00;color:#fff">字</p>"#;
    assert_stored(&[
        ("<p style='background:#c00;color:#fff'>字</p>", white_on_red),
        ("<p style='color:#fff !important;background:url(/a.png) no-repeat #c00'>字</p>", white_on_red),
        ("<p style='color:#fff;background-image:linear-gradient(to right, #c00, #f60)'>字</p>", white_on_red),
        (
            "<div style='color:#fff'><p style='background:#c00'>字</p></div>",
            &format!("<div>{white_on_red}</div>"),
        ),
        ("<p style='background:url(/a.png);color:#fff'>字</p>", "<p>字</p>"),
        ("<p style='color:hsl(0, 0%, 98%)'>字</p>", "<p>字</p>"),
        ("<p style='color:transparent;background:red;-webkit-background-clip:text'>字</p>", "<p>字</p>"),
        ("<p style='background:#111'>字</p>", r#"<p style="background-color:#111;color:#fff">字</p>"#),
        ("<p style='color:#ccc'>字</p>", r#"<p style="color:#ccc">字</p>"#),
    ]);
}

#[test]
fn what_the_writer_could_not_see_is_neither_stored_nor_summarised() {
    for hiding in [
        "style='display:none'",
        "style='DISPLAY: NONE !important'",
        "hidden",
        "class=secret",
        "style='visibility:hidden'",
        "style='opacity:0'",
        "style='font-size:0px'",
        "style='color:transparent'",
        "style='color:#fff;background:white'",
        "style='max-height:0;overflow:hidden'",
        "style='position:absolute;left:-9999px'",
        "style='height:0;overflow-y:hidden'",
        "style='width:0;overflow:hidden auto;padding:0'",
        "style='transform:scale(0)'",
        "style='transform:rotate(9deg) scaleY(0.0)'",
        "style='scale:0'",
        "style='position:absolute;clip:rect(0,0,0,0)'",
        "style='position:absolute;clip:rect(1px 1px 1px 1px)'",
        "style='clip-path:inset(50%)'",
        "style='color:transparent;text-shadow:none;-webkit-text-stroke-width:0px'",
    ] {
        let html =
            format!("<style>.secret{{display:none}}</style><p {hiding}>模板 <b>8812</b></p><p>正文</p>");
        let body = CleanBody::new(&html, &Filter::default()).unwrap();
        assert_eq!(body.summary, "正文", "{hiding}");
        assert!(!body.html.contains("模板") && !body.html.contains("8812"), "{}", body.html);
    }
    assert_stored(&[
        (
            "<div style='background:#c00'><p><b style='color:#c00'>无</b>有</p></div>",
            r#"<div style="background-color:#c00"><p><b></b>有</p></div>"#,
        ),
        (
            "<div style='color:#fff'><p style='background:#fff'>无</p></div>",
            r#"<div><p style="background-color:#fff"></p></div>"#,
        ),
        ("<p align='left;display:none'>有</p>", "<p>有</p>"),
        ("<style media=print>p{display:none}</style><p>有</p>", "<p>有</p>"),
        ("<noscript>无</noscript><template>无</template><img hidden src='file:///a.png'>", ""),
        ("<p style='visibility:hidden'>无<b style='visibility:visible'>有</b></p>", "<p><b>有</b></p>"),
    ]);
}

#[test]
fn what_cannot_be_kept_is_refused() {
    for source in [
        "file:///C:/Temp/wps1.jpg",
        r"C:\Temp\a.png",
        "blob:https://a.cn/1",
        "cid:1",
        "wxfile://tmp_1.jpg",
        "http://tmp/1.jpg",
        "//:0",
        "images/1.png",
        "./文章_files/640",
        "../a.png",
        "DATA:image/bmp;base64,AA",
    ] {
        assert_eq!(clean(&format!("<img src='{source}'>")), Err("pasted_image"), "{source}");
    }
    assert_eq!(
        clean("<!--[if gte vml 1]><v:imagedata src='file:///a.png'/><![endif]-->"),
        Err("pasted_image")
    );
    for html in [
        "<video src='blob:https://a.cn/1'></video>",
        "<mp-common-mpaudio></mp-common-mpaudio>",
        "<svg><circle r=90 /></svg>",
        "<svg viewBox='0 0 24 24' width=300><circle r=9 /></svg>",
        "<p style='height:0'><svg viewBox='0 0 640 20'><circle r=9 /></svg></p>",
        "<svg height=2ex><path d='M0 0'/></svg>",
    ] {
        assert_eq!(clean(html), Err("unsupported_embed"), "{html}");
    }
}

#[test]
fn a_style_sheet_cannot_multiply_a_body() {
    let rule = format!("<style>p{{font-weight:{}}}</style>", "a".repeat(200));
    assert_eq!(clean(&(rule + &"<p>x".repeat(20_000))), Err("too_long"));
}

const PIECES: [&str; 14] = [
    "<p style='color:#fff'>",
    "<div style='background:#000'>",
    "<span style='background:rgba(255,255,255,.9)'>",
    "<b style='color:#111;text-indent:-2em'>",
    "<div class='ql-indent-1' align=right>",
    "<img data-src=/a.png style='display:block;margin:0 auto'>",
    "</div>",
    "</span>",
    "\u{1}",
    "&#x1b;",
    "\u{202E}",
    "<i title='\u{7}'>",
    "\u{B}",
    "字",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn all_visible_text_stays_and_no_control_character(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..16)) {
        let html = pieces.concat();
        let stored = clean(&html).unwrap();
        prop_assert_eq!(stored.matches('字').count(), html.matches('字').count());
        prop_assert!(!stored.contains(|c| c != '\n' && jishi_kernel::text::is_control(c)), "{stored:?}");
    }

    #[test]
    fn any_style_is_read_to_its_end(css in r#"(color|background|margin|url|rgb|p|[:;(){}"'\\/*!,.@ 0#字]){0,24}"#) {
        let quoted = css.replace('"', "&quot;");
        let stored = clean(&format!("<style>{css}</style><b style=\"{quoted}\">好</b>"));
        prop_assert!(stored.is_ok_and(|stored| stored.contains('好')));
    }
}
