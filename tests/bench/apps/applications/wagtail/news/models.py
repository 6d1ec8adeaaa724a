from django.db import models

try:
    from wagtail.admin.panels import FieldPanel
    from wagtail.fields import RichTextField
    from wagtail.models import Page
except ImportError:
    from wagtail.admin.edit_handlers import FieldPanel
    from wagtail.core.fields import RichTextField
    from wagtail.core.models import Page


class HomePage(Page):
    template = "page.html"


class BlogPage(Page):
    date = models.DateField("Post date")
    intro = models.CharField(max_length=200)
    body = RichTextField(blank=True)

    template = "page.html"
    content_panels = Page.content_panels + [FieldPanel(name) for name in ("date", "intro", "body")]
