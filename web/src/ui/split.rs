//! Two panes with a divider that drags, takes the arrow keys, and is remembered.

use web_sys::Element;
use yew::prelude::*;

use crate::effects::preferences;

const SMALLEST: f64 = 10.0;
const LARGEST: f64 = 90.0;
const KEY_STEP: f64 = 2.0;

#[derive(Properties, PartialEq)]
pub struct SplitProps {
    /// What the size is remembered as.
    pub name: &'static str,
    /// Completes "Resize ...".
    pub label: &'static str,
    /// The first pane's share, until the user moves the divider.
    pub percent: u8,
    #[prop_or_default]
    pub stacked: bool,
    pub first: Html,
    pub second: Html,
}

#[component]
pub fn Split(props: &SplitProps) -> Html {
    let &SplitProps { name, stacked, .. } = props;
    let usual = f64::from(props.percent);
    let remembered =
        use_memo(name, |name| preferences::get(name)?.parse().ok().filter(|size| (SMALLEST..=LARGEST).contains(size)));
    let moved = use_state(|| None);
    let now = moved.filter(|&(of, _)| of == name).map(|(_, size)| size).or(*remembered).unwrap_or(usual);
    let whole = use_node_ref();

    let setter = moved.setter();
    let resize = Callback::from(move |size: f64| {
        let size = size.clamp(SMALLEST, LARGEST);
        preferences::set(name, &format!("{size:.1}"));
        setter.set(Some((name, size)));
    });
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    };
    let measured = whole.clone();
    let drag = resize.filter_reform(move |event: PointerEvent| {
        event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id()).then_some(())?;
        let area = measured.cast::<Element>()?.get_bounding_client_rect();
        let x = f64::from(event.client_x()) - area.left();
        let y = f64::from(event.client_y()) - area.top();
        Some(100.0 * if stacked { y / area.height() } else { x / area.width() })
    });
    let step = resize.filter_reform(move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => Some(now - KEY_STEP),
        "ArrowRight" | "ArrowDown" => Some(now + KEY_STEP),
        "Enter" => Some(usual),
        _ => None,
    });

    html! {
        <div
            ref={whole} class={classes!("split", name, stacked.then_some("stacked"))}
            style={format!("--share: {now:.1}%")}
        >
            {props.first.clone()}
            <div
                role="separator" tabindex="0" aria-label={format!("Resize {}", props.label)}
                aria-orientation={if stacked { "horizontal" } else { "vertical" }} aria-valuenow={format!("{now:.0}")}
                {onpointerdown} onpointermove={move |event| _ = drag.emit(event)}
                onkeydown={move |event| _ = step.emit(event)}
                ondblclick={resize.reform(move |_| usual)}
            />
            {props.second.clone()}
        </div>
    }
}
