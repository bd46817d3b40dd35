//! Line icons on a 16-pixel grid.

use yew::prelude::*;

/// An SVG path.
#[derive(Clone, Copy, PartialEq)]
pub struct Icon(&'static str);

impl Icon {
    pub const ADD: Self = Self("M8 3v10M3 8h10");
    pub const ALERT: Self = Self("M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8M8 4.8v3.7M8 11v.1");
    pub const ARROW: Self = Self("M2.5 8h11M9.5 4l4 4-4 4");
    pub const CHECK: Self = Self("M3 8.5l3.2 3.2L13 4.5");
    pub const CLOSE: Self = Self("M4 4l8 8M12 4l-8 8");
    pub const COMMENT: Self = Self("M2.5 3h11v8h-6l-3 2.5V11h-2z");
    pub const CLUSTER: Self = Self("M2.5 2.5h11V7h-11zM2.5 9h11v4.5h-11zM5 4.7v.1M5 11.2v.1");
    pub const COPY: Self = Self("M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3");
    pub const DELETE: Self = Self("M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9");
    pub const DOWN: Self = Self("M4 6l4 4 4-4");
    pub const DOWNLOAD: Self = Self("M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10");
    pub const EVALUATE: Self = Self("M3 4l4 4-4 4M8.5 12.5h5");
    pub const EXAMPLES: Self = Self("M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z");
    pub const FILE: Self = Self("M3.5 1.5h5.5l3.5 3.5v9.5h-9zM9 1.5V5h3.5");
    pub const FIX: Self = Self("M2.5 13.5l7-7M11.5 1.5v3M10 3h3M13 7v2M12 8h2M6.5 2.5v2M5.5 3.5h2");
    pub const FOLDER: Self = Self("M1.5 3.5h4.5l1.5 1.5h7v8h-13z");
    pub const HELP: Self = Self("M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8M6.2 6.4A1.8 1.8 0 118 8.2v.9M8 11.2v.1");
    pub const INFO: Self = Self("M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8M8 7.5v3.7M8 5v.1");
    pub const LEFT: Self = Self("M10 4L6 8l4 4");
    pub const PLAY: Self = Self("M4.5 3l8.5 5-8.5 5z");
    pub const REDO: Self = Self("M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 000 7h3");
    pub const RENAME: Self = Self("M2.5 13.5l.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8z");
    pub const RIGHT: Self = Self("M6 4l4 4-4 4");
    pub const SAVED: Self = Self("M2 3h12v3H2zM3 6v7.5h10V6M6.5 8.8h3");
    pub const SETTINGS: Self = Self("M2 4.5h12M2 11.5h12M5.5 2.5v4M10.5 9.5v4");
    pub const SHARE: Self = Self("M8 10V2M5 4.8L8 2l3 2.8M4.5 7.5H3v6h10v-6h-1.5");
    pub const THEME: Self = Self("M13.5 9.5a5.8 5.8 0 11-7-7 4.8 4.8 0 007 7z");
    pub const UNDO: Self = Self("M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 010 7H7");
    pub const UP: Self = Self("M4 10l4-4 4 4");
    pub const WARNING: Self = Self("M8 2.2l6.3 11.3H1.7zM8 6.5v3.2M8 11.6v.1");

    pub fn draw(self) -> Html {
        html!(<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={self.0} /></svg>)
    }
}
