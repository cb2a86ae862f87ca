"""The admin's Settings page: the contact address, the keys, the model and the firm."""

from __future__ import annotations

import base64
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe

from agent import saved_settings
from agent.database import settings
from agent.models import SavedSetting
from agent.web.dashboard.controls import page_with_form
from sandbox.levels import WHAT_IS_OFF, isolation
from vquant.accounts.settings_forms import REMOVABLE, SECTIONS, SettingsForm


@sensitive_post_parameters()
@page_with_form
def page(request: HttpRequest) -> HttpResponse:
    faults = settings.load()
    forms = {section: kind() for section, kind in SECTIONS.items()}
    if (name := request.POST.get("remove")) in REMOVABLE:
        settings.save({str(name): ""})
        messages.success(request, "Removed.")
        return redirect("admin_settings")
    if (section := request.POST.get("section", "")) in SECTIONS:
        form = forms[section] = SECTIONS[section](request.POST, request.FILES)
        if form.is_valid():
            _save_and_test(request, form)
            return redirect("admin_settings")
        messages.error(request, f"{form.title}: nothing was saved. The reason stands beside the field.")
    removable = set(SavedSetting.objects.filter(name__in=REMOVABLE).values_list("name", flat=True))
    sections: list[dict[str, Any]] = [
        {
            "name": section,
            "form": form,
            "has_trial": form.trial is not None,
            "faults": [faults[name] for name in form.fields if name in faults],
            "removable": [name for name in form.fields if name in removable],
        }
        for section, form in forms.items()
    ]
    sandbox = isolation()
    python_off = "" if sandbox.on else f"{WHAT_IS_OFF} {sandbox.reason} {sandbox.remedy}"
    return render(request, "agent/dashboard/settings.html", {"sections": sections, "python_off": python_off})


@require_safe
def logo(request: HttpRequest) -> HttpResponse:
    settings.load()
    if not saved_settings.logo():
        raise Http404
    return HttpResponse(base64.b64decode(saved_settings.logo()), content_type="image/png")


def _save_and_test(request: HttpRequest, form: SettingsForm) -> None:
    changes = form.changes()
    settings.save(changes)
    opening = f"{form.title}: {'saved' if changes else 'unchanged'}."
    if not form.trial:
        messages.success(request, opening)
        return
    works, _, found = form.trial()
    if works:
        messages.success(request, f"{opening} {found}. This unlocks {form.unlocks}.")
    elif works is None:
        messages.warning(request, f"{opening} {found}")
    else:
        messages.error(request, f"{opening} The test failed. {found}")
