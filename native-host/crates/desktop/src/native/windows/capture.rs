//! Captures Windows's virtual screen, which is the box around all its monitors.

use std::ptr::null_mut;

use euclid::{Point2D, Scale};
use image::RgbImage;
use windows_sys::Win32::Graphics::Gdi::*;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use crate::monitors::Capture;

pub fn capture() -> Option<Capture> {
    let metrics = [SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN];
    // SAFETY: The call takes a plain value.
    let [x, y, width, height] = metrics.map(|metric| unsafe { GetSystemMetrics(metric) });
    let size = size_of::<BITMAPINFOHEADER>() as u32;
    // A negative height puts the top row first.
    let header = BITMAPINFOHEADER {
        biSize: size,
        biWidth: width,
        biHeight: -height,
        biPlanes: 1,
        biBitCount: 32,
        ..Default::default()
    };
    let (format, mut bits) = (BITMAPINFO { bmiHeader: header, ..Default::default() }, null_mut());
    // SAFETY: The bitmap has four bytes for each pixel, and they are read only if it exists and before it is deleted.
    let pixels = unsafe {
        let screen = GetDC(null_mut());
        let (memory, bitmap) =
            (CreateCompatibleDC(screen), CreateDIBSection(screen, &format, DIB_RGB_COLORS, &mut bits, null_mut(), 0));
        SelectObject(memory, bitmap);
        let is_copied =
            !bits.is_null() && BitBlt(memory, 0, 0, width, height, screen, x, y, SRCCOPY) != 0 && GdiFlush() != 0;
        let pixels = is_copied.then(|| {
            let all = std::slice::from_raw_parts(bits.cast::<[u8; 4]>(), width as usize * height as usize);
            all.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect::<Vec<_>>().into_flattened()
        });
        DeleteDC(memory);
        DeleteObject(bitmap);
        ReleaseDC(null_mut(), screen);
        pixels
    };
    let picture = RgbImage::from_raw(width as u32, height as u32, pixels?)?;
    Some(Capture { picture, origin: Point2D::new(x, y), to_device: Scale::new(1.0) })
}
