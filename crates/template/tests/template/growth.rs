//! Calls whose results dwarf their arguments are refused before the memory is taken.

use chartroom_template::Limits;
use chartroom_value::HelmVersion;

use crate::support::render;

#[test]
fn huge_results_are_refused() {
    for call in [
        "repeat 9223372036854775807 `ab`",
        "indent 9223372036854775807 ``",
        "nindent 1000000 (repeat 1000000 `\n`)",
        "replace `a` $long $long",
        "replace `` $long $long",
        "wrapWith 1 $long $long",
        "join $long (until 100000)",
        "printf `%1000000d` (until 100000)",
        "printf (repeat 1000000 `%[1]s`) $long",
        "until 9223372036854775807",
        "untilStep 9223372036854775807 -9223372036854775808 -1",
        "seq 1000000000000",
        "randAlpha 1000000000000",
        "randBytes 1000000000000",
    ] {
        let source = format!("{{{{ $long := repeat 1000000 `a` }}}}{{{{ {call} }}}}");
        let limits = Limits { bytes: 16 << 20, ..Limits::default() };
        let error = render(HelmVersion::V4, limits, &[("growth", &source)]).expect_err(call).to_string();
        assert!(error.contains("limit of 16777216 bytes"), "{call}: {error}");
    }
}
