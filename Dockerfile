FROM python:3.11-slim-bookworm

# Chromium prints PDFs, and LaTeX compiles Beamer decks.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
        texlive-latex-recommended texlive-pictures texlive-fonts-recommended lmodern tini \
    && rm -rf /var/lib/apt/lists/*

RUN python -m venv /opt/vquant
ENV PATH=/opt/vquant/bin:$PATH
COPY requirements/installer.txt requirements/team.txt /tmp/requirements/
RUN pip install --no-cache-dir --require-hashes -r /tmp/requirements/installer.txt \
    && uv pip install --python /opt/vquant --no-cache --compile-bytecode --require-hashes -r /tmp/requirements/team.txt
COPY . /tmp/source
RUN uv pip install --python /opt/vquant --no-cache --compile-bytecode --no-deps --no-build-isolation /tmp/source \
    && rm -rf /tmp/source /tmp/requirements

RUN useradd --create-home --uid 1000 vquant && install -d -o vquant -g vquant /data /artifacts
USER vquant
WORKDIR /data
ENV VQUANT_HOME=/data PYTHONUNBUFFERED=1
EXPOSE 8000
ENTRYPOINT ["tini", "--", "vquant"]
CMD ["serve", "--host", "0.0.0.0"]
