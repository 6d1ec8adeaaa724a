//! `surefoot record`: a browser for the user, and a flow file that follows what they do in it.

use std::path::Path;

use surefoot_core::flow::{Flow, Viewport};
use surefoot_core::recording::{Event, Recording};
use tokio::time::Instant;
use url::Url;

use crate::browser::{Browser, Watcher};
use crate::formats;
use crate::outcome::Failure;
use crate::settings::Settings;

pub enum Progress<'a> {
    Flow(&'a Flow),
    /// An action was seen but could not be recorded.
    Lost(String),
}

/// Records until the tab is closed or `stop` resolves. The file is saved after every action,
/// so however this ends, nothing is lost.
pub async fn record(
    browser: &Browser,
    url: &Url,
    out: &Path,
    settings: &Settings,
    stop: impl Future<Output = ()>,
    mut on_progress: impl FnMut(Progress),
) -> Result<Flow, Failure> {
    let tab = browser.open_window().await?;
    let view = tab.top().await?.view().await?;
    let mut watcher = Watcher::start(&tab, &settings.test_id_attributes);
    let mark = tab.mark();
    if let Some(error) = tab.navigate(url.as_str()).await? {
        return Err(Failure::usage(format!("{url} could not be opened: {error}."))
            .with_remedy("Check the URL, and that the application is running."));
    }
    tab.wait_for_navigation(&mark, Instant::now() + settings.timeout).await?;

    // The flow opens what the user asked for, not where that redirected to today.
    let mut recording = Recording::default();
    let mut next = Some(Ok(Event::Started {
        tab: 0,
        locale: view.locale,
        timezone: view.timezone,
        url: url.to_string(),
        viewport: Viewport::new(view.width as u32, view.height as u32),
    }));
    let (name, mut is_first_navigation) = (formats::stem(out), true);
    let follow = async {
        let mut flow = Flow::new(&name);
        while let Some(event) = next {
            match event {
                Ok(Event::Navigated { .. }) if std::mem::take(&mut is_first_navigation) => {}
                Ok(event) => {
                    recording.add(event);
                    flow = recording.to_flow(&name);
                    formats::save(&flow, out)?;
                    on_progress(Progress::Flow(&flow));
                }
                Err(error) => on_progress(Progress::Lost(format!("An action in a frame was not recorded. {error}"))),
            }
            next = watcher.next().await;
        }
        Ok(flow)
    };
    let stop_watching = async {
        stop.await;
        Watcher::stop(&tab);
        std::future::pending().await
    };
    tokio::select! {
        flow = follow => flow,
        never = stop_watching => never,
    }
}
