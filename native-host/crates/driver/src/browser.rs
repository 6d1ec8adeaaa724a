//! A browser that the host has launched.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use async_trait::async_trait;

use crate::error::BrowserError;
use crate::tabs::Tabs;

#[derive(Clone)]
pub struct LaunchOptions {
    /// With `None`, the driver looks for a browser on the machine.
    pub program: Option<PathBuf>,
    pub headed: bool,
}

#[async_trait]
pub trait BrowserDriver: Send + Sync {
    fn program(&self) -> &Path;

    /// Such as `Chrome/156.0.8078.159`.
    async fn version(&self) -> Result<String, BrowserError>;

    /// Opens a tab that shares no cookies or storage with any other. Callers use [`Browser::with_fresh_tabs`].
    async fn open_context(&self) -> Result<Tabs, BrowserError>;

    /// Opens a window for a person to use.
    async fn open_window(&self) -> Result<Tabs, BrowserError>;

    /// False if it has ended or is frozen.
    async fn is_alive(&self) -> bool;

    /// Whether it has ended other than by being closed.
    async fn has_crashed(&mut self) -> bool;

    /// Ends the browser and removes its profile.
    async fn close(self: Box<Self>);
}

pub struct Browser(Box<dyn BrowserDriver>);

impl Deref for Browser {
    type Target = dyn BrowserDriver;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl DerefMut for Browser {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

impl Browser {
    pub fn new(driver: impl BrowserDriver + 'static) -> Browser {
        Browser(Box::new(driver))
    }

    /// Runs `work` in tabs that share no cookies or storage with any others, and then closes them.
    pub async fn with_fresh_tabs<T>(&self, work: impl AsyncFnOnce(&Tabs) -> T) -> Result<T, BrowserError> {
        let tabs = self.open_context().await?;
        let outcome = work(&tabs).await;
        tabs.dispose().await;
        Ok(outcome)
    }

    pub async fn close(self) {
        self.0.close().await;
    }
}
