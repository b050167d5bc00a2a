<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>{{ title }}: changes of standing</title>
  <id>{{ id }}</id>
  <updated>{{ updated }}</updated>
  <link rel="self" href="{{ base }}@/feed.xml"/>
  <link href="{{ base }}index.html"/>
  {% for entry in entries %}
    <entry>
      <title>{{ entry.title }}</title>
      <id>{{ entry.id }}</id>
      <updated>{{ entry.updated }}</updated>
      <author><name>{{ entry.author }}</name></author>
      <link href="{{ base }}{{ entry.path }}"/>
      <summary>{{ entry.summary }}</summary>
    </entry>
  {% endfor %}
</feed>
