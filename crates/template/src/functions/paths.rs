//! Paths. The `os` forms act as they do on Linux and macOS.

use chartroom_value::Str;
use chartroom_value::go::path;

use super::Library;

pub(super) fn register(library: &mut Library) {
    library.add("base PATH", "The last name of the path.", |text: Str| Str::from(path::base(&text))).alias("osBase");
    library.add("dir PATH", "The path without its last name.", |text: Str| path::dir(&text)).alias("osDir");
    library
        .add("clean PATH", "The shortest path that means the same.", |text: Str| path::clean(&text))
        .alias("osClean");
    library.add("ext PATH", "The extension, with its dot.", |text: Str| Str::from(path::ext(&text))).alias("osExt");
    library.add("isAbs PATH", "Whether the path starts with `/`.", |text: Str| text.starts_with(b"/")).alias("osIsAbs");
}
