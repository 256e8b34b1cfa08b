package tfparity;

import com.google.gson.JsonObject;

/** A request as it is on the wire. */
record Request(int id, String verb, int on, JsonObject args) {}
