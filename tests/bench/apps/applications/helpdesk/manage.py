"""Serves the help desk or changes its data, in the current folder. Usage: manage.py create | serve PORT | others | remove"""
import os
import sys
from datetime import datetime, timezone

import django
from django.core.management import call_command

# Keeps Python from writing a cache beside the settings.
sys.dont_write_bytecode = True
os.environ["DJANGO_SETTINGS_MODULE"] = "desk"
django.setup()

from django.contrib.auth.models import User
from helpdesk.models import Queue, Ticket


def add_users(*names):
    for name in names:
        User.objects.create_user(name, name + "@example.org", os.environ["PASSWORD"], is_staff=True)


def add_tickets(*tickets):
    """The seeded numbers leave gaps, so that other tickets can come before and between them."""
    for number, queue, title, owner in tickets:
        Ticket.objects.create(
            id=number,
            created=datetime(2024, 3, number, 9, tzinfo=timezone.utc),
            queue=Queue.objects.get(title=queue),
            title=title,
            description="Reported by phone.",
            submitter_email="office@example.org",
            assigned_to=User.objects.get(username=owner),
        )


def create():
    call_command("migrate", verbosity=0)
    call_command("loaddata", "emailtemplate.json", verbosity=0)
    add_users("dana", "morgan", "priya")
    for title in ["Accounts", "Facilities", "Hardware"]:
        Queue.objects.create(title=title, slug=title.lower())
    add_tickets(
        (3, "Accounts", "Reset the payroll login", "priya"),
        (6, "Hardware", "Printer jams on floor 2", "dana"),
        (9, "Facilities", "Meeting room is too cold", "morgan"),
        (12, "Hardware", "Laptop battery is swollen", "dana"),
    )


def others():
    add_users("daniel", "priscilla")
    add_tickets(
        (1, "Hardware", "Printer jams on floor 1", "dana"),
        (5, "Hardware", "Scanner jams on floor 2", "dana"),
        (7, "Hardware", "Printer jams on floor 3", "dana"),
        (10, "Hardware", "Monitor flickers in the lobby", "morgan"),
        (14, "Hardware", "Printer is offline on floor 2", "daniel"),
        (15, "Hardware", "Monitor is dark at reception", "morgan"),
    )


def remove():
    Ticket.objects.get(title="Printer jams on floor 2").delete()


if sys.argv[1] == "serve":
    call_command("runserver", "127.0.0.1:" + sys.argv[2], "--noreload")
else:
    {"create": create, "others": others, "remove": remove}[sys.argv[1]]()
