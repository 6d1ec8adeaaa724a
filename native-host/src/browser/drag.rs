//! Dragging. The browser hands an HTML5 drag to the desktop, so such a drag is caught and carried on here.

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DragData, SetInterceptDragsParams,
};
use surefoot_core::flow::MouseButton;
use surefoot_core::geometry::Point;

use super::connection::BrowserError;
use super::input::all;
use super::tab::Tab;
use super::untyped::Raw;

/// The mouse while its left button is down.
pub struct Drag<'a> {
    tab: &'a Tab,
    at: Point,
    /// What an HTML5 drag carries, once the page has begun one.
    data: Option<DragData>,
}

impl Tab {
    /// Nothing is sent until `press`.
    pub fn drag_from(&self, at: Point) -> Drag<'_> {
        Drag { tab: self, at, data: None }
    }

    pub(super) async fn drag_event(
        &self,
        kind: DispatchDragEventType,
        at: Point,
        data: DragData,
    ) -> Result<(), BrowserError> {
        // The typed command leaves out an empty list, which the browser insists on.
        let mut params = serde_json::json!(DispatchDragEventParams::new(kind, at.x, at.y, data.clone()));
        params["data"]["items"] = serde_json::json!(data.items);
        all(vec![self.send(Raw(DispatchDragEventParams::IDENTIFIER, params))]).await
    }

    fn intercept_drags(&self, is_on: bool) {
        self.shared.activity.send_modify(|activity| activity.dragged = None);
        self.shared.connection.tell(&self.shared.session, SetInterceptDragsParams::new(is_on));
    }
}

impl Drag<'_> {
    pub fn at(&self) -> Point {
        self.at
    }

    pub async fn press(&self) -> Result<(), BrowserError> {
        self.tab.intercept_drags(true);
        self.tab.button(self.at, MouseButton::Left, true, 1).await
    }

    pub async fn move_to(&mut self, to: Point) -> Result<(), BrowserError> {
        self.at = to;
        let begun = self.tab.shared.activity.borrow().dragged.clone().filter(|_| self.data.is_none());
        if let Some(data) = begun.and_then(|data| serde_json::from_value::<DragData>(data).ok()) {
            self.tab.drag_event(DispatchDragEventType::DragEnter, to, data.clone()).await?;
            self.data = Some(data);
        }
        match self.data.clone() {
            Some(data) => self.tab.drag_event(DispatchDragEventType::DragOver, to, data).await,
            None => self.tab.glide(to, Some(MouseButton::Left)).await,
        }
    }

    pub async fn release(mut self) -> Result<(), BrowserError> {
        let released = match self.data.take() {
            Some(data) => self.tab.drag_event(DispatchDragEventType::Drop, self.at, data).await,
            None => self.tab.button(self.at, MouseButton::Left, false, 1).await,
        };
        self.tab.intercept_drags(false);
        released
    }
}
