"""Changes the site's records: `records.py seed PASSWORD`, `records.py add_others` or `records.py remove TITLE`."""

import sys
from datetime import datetime, timezone

import django

django.setup()

from django.apps import apps
from django.contrib.auth.models import Group, User
from news.models import BlogPage, HomePage, Page


def add_post(title, intro, day):
    """Publishes a post. Its `day` decides its place in the list of pages."""
    time = datetime.fromisoformat(day).replace(tzinfo=timezone.utc)
    post = HomePage.objects.get().add_child(instance=BlogPage(title=title, intro=intro, date=time.date()))
    post.save_revision().publish()
    Page.objects.filter(pk=post.pk).update(latest_revision_created_at=time)


def add_editor(username, first_name, last_name):
    user = User.objects.create_user(username, f"{username}@example.com", first_name=first_name, last_name=last_name)
    user.groups.add(Group.objects.get(name="Editors"))


def seed(password):
    User.objects.create_superuser("ada", "ada@example.com", password, first_name="Ada", last_name="Byron")
    add_editor("grace", "Grace", "Murray")
    Page.objects.get(depth=2).delete()
    home = Page.objects.get(depth=1).add_child(instance=HomePage(title="Home", slug="home"))
    apps.get_model("wagtailcore.Site").objects.create(hostname="127.0.0.1", root_page=home, is_default_site=True)
    add_post("We have moved", "Find us by the bridge", "2024-01-10")
    add_post("Opening hours", "Open until five", "2024-02-10")
    add_post("New baker", "Fresh rolls every day", "2024-03-10")


def add_others():
    add_post("Opening hours at Easter", "Open until noon", "2024-02-20")
    add_post("Opening day", "Open until five", "2024-02-01")
    add_post("Autumn market", "Stalls in the yard", "2024-04-10")
    add_post("Autumn fair photos", "Stalls in the yard", "2024-01-01")
    add_editor("tina", "Tina", "Varga")
    add_editor("tamas", "Tamas", "Varga")
    add_editor("tim", "Tim", "Vargas")
    add_editor("toni", "Toni", "Varga")


def remove(title):
    BlogPage.objects.get(title=title).delete()


{"seed": seed, "add_others": add_others, "remove": remove}[sys.argv[1]](*sys.argv[2:])
