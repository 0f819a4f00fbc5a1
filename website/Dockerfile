# Built from the repository's root, as the site shares the arcade's stylesheet and font.
FROM python:3.11-slim

WORKDIR /app/website
COPY website/requirements.txt /app/website/requirements.txt
RUN pip install --no-cache-dir --requirement requirements.txt

COPY static/style.css static/icon.svg /app/static/
COPY static/vendor/font /app/static/vendor/font
COPY website/arcade_site /app/website/arcade_site
COPY website/runs /app/website/runs

# A new volume takes its owner from /data.
RUN chmod -R a+rX /app && install -d -m 700 -o 10001 -g 10001 /data
USER 10001:10001
VOLUME /data

ENV LISTEN_HOST=0.0.0.0 PORT=28481 DATA_DIR=/data PYTHONDONTWRITEBYTECODE=1
EXPOSE 28481
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["python", "-m", "arcade_site"]
